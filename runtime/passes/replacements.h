#pragma once

#include <vector>

#include "ir/graph.h"

namespace graph::passes {

/// Values that stand in for others. Values keep no lists of their uses, so a pass collects these and applies them to
/// each node as it walks, or to the whole graph at its end.
class Replacements {
 public:
  void add(const ir::Value* replaced, ir::Value* replacement);
  void add_each(const std::vector<ir::Value*>& replaced, const std::vector<ir::Value*>& replacements);
  bool empty() const { return by_id_.empty(); }

  ir::Value* resolve(ir::Value* value);
  void apply(ir::Node& node);
  void apply(ir::Graph& graph);

 private:
  std::vector<ir::Value*> by_id_;
};

}  // namespace graph::passes
