#pragma once

#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace graph::passes {

/// The jumps to each block, branch and loop, in the order they were added.
class Jumps {
 public:
  Jumps() = default;
  explicit Jumps(const ir::Graph& graph) {
    for_each_node(graph.body, [&](ir::Node& node) {
      if (node.target != nullptr) add(node);
    });
  }

  void add(ir::Node& jump) { (jump.op == ir::Op::leave ? leaves_ : repeats_)[jump.target].push_back(&jump); }
  std::vector<ir::Node*>& leaves(const ir::Node& target) { return leaves_[&target]; }
  std::vector<ir::Node*>& repeats(const ir::Node& target) { return repeats_[&target]; }

  /// The region whose terminator is the only way to the code after `node`, or null.
  ir::Region* only_way_out(ir::Node& node) {
    const std::vector<ir::Node*>& exits = leaves(node);
    for (ir::Region& region : node.regions) {
      if (exits.size() == 1 && exits.front() == region.nodes.back()) return &region;
    }
    return nullptr;
  }

 private:
  std::unordered_map<const ir::Node*, std::vector<ir::Node*>> leaves_;
  std::unordered_map<const ir::Node*, std::vector<ir::Node*>> repeats_;
};

}  // namespace graph::passes
