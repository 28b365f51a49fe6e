#include "passes/forward_values.h"

#include <algorithm>
#include <vector>

#include "passes/jumps.h"
#include "passes/replacements.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Value;

/// Works from the inside out, so a carry that passes unchanged through inner branches and loops is seen to.
class Forwarder {
 public:
  explicit Forwarder(ir::Graph& graph) : graph_(graph), jumps_(graph), depths_(graph.value_count()) {}

  bool run() {
    visit(graph_.body, 0);
    replacements_.apply(graph_);
    return !replacements_.empty();
  }

 private:
  void visit(const ir::Region& region, std::size_t depth) {
    for (const Value* argument : region.arguments) depths_[argument->id] = depth;
    for (const Node* node : region.nodes) {
      for (const Value* result : node->results) depths_[result->id] = depth;
      for (const ir::Region& nested : node->regions) visit(nested, depth + 1);
      if (node->op == ir::Op::loop) forward_carries(*node);
      if (has_regions(node->op)) forward_results(*node, depth);
    }
  }

  void forward_carries(const Node& loop) {
    for (std::size_t i = 0; i < loop.operands.size(); ++i) {
      const Value* carry = loop.regions.front().arguments[i];
      Value* initial = replacements_.resolve(loop.operands[i]);
      const auto keeps_it = [&](const Node* repeat) {
        const Value* next = replacements_.resolve(repeat->operands[i]);
        return next == carry || next == initial;
      };
      if (std::ranges::all_of(jumps_.repeats(loop), keeps_it)) replacements_.add(carry, initial);
    }
  }

  void forward_results(const Node& node, std::size_t depth) {
    const std::vector<Node*>& leaves = jumps_.leaves(node);
    if (leaves.empty()) return;
    for (std::size_t i = 0; i < node.results.size(); ++i) {
      Value* first = replacements_.resolve(leaves.front()->operands[i]);
      const auto agrees = [&](const Node* leave) { return replacements_.resolve(leave->operands[i]) == first; };
      const bool visible_after = depths_[first->id] <= depth;
      if (visible_after && std::ranges::all_of(leaves, agrees)) replacements_.add(node.results[i], first);
    }
  }

  ir::Graph& graph_;
  Jumps jumps_;
  Replacements replacements_;
  std::vector<std::size_t> depths_;
};

}  // namespace

bool forward_values(ir::Graph& graph) { return Forwarder(graph).run(); }

}  // namespace graph::passes
