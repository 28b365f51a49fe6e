#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <vector>

#include "ir/graph.h"

namespace graphlift::aot {

/// The part of a graph that its paths and its open sizes depend on, as far as intervals can tell.
class Relevance {
 public:
  explicit Relevance(const graph::ir::Graph& graph);

  bool has(const graph::ir::Value* value) const { return values_[value->id]; }
  const std::vector<const graph::ir::Node*>& nodes_of(const graph::ir::Region& region) const {
    return nodes_.at(&region);
  }
  /// Whether a jump inside the region goes to just after its own node.
  bool is_left_from(const graph::ir::Region& region) const { return left_.contains(&region); }
  /// Whether none of its pushes stands after a pop.
  bool is_filled_first(std::size_t stack) const { return !refilled_.contains(stack); }

 private:
  void survey(const graph::ir::Region& region);
  void select_nodes(const graph::ir::Region& region);

  std::vector<bool> values_;                                   ///< By `Value::id`, as is the next.
  std::vector<std::vector<const graph::ir::Value*>> sources_;  ///< What each value's facts come from.
  std::vector<const graph::ir::Value*> wanted_;
  std::vector<std::vector<const graph::ir::Value*>> pushed_, popped_;  ///< By stack.
  llvm::DenseMap<const graph::ir::Node*, const graph::ir::Region*> entered_;
  llvm::DenseMap<const graph::ir::Region*, std::vector<const graph::ir::Node*>> nodes_;
  llvm::DenseSet<const graph::ir::Region*> left_;
  llvm::DenseSet<std::size_t> refilled_;
};

}  // namespace graphlift::aot
