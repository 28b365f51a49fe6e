#include "passes/merge_subexpressions.h"

#include <algorithm>
#include <cstdint>
#include <unordered_set>
#include <utility>

#include "passes/patterns.h"
#include "passes/replacements.h"

namespace graph::passes {
namespace {

using ir::Node;

/// Arithmetic on two NaNs gives the first.
bool ignores_order(const Node& node) { return is_commutative(node.op) && !is_floating(node.result()->type.dtype); }

struct SameComputation {
  std::size_t operator()(const Node* node) const {
    auto hash = static_cast<std::uint64_t>(node->op);
    const auto mix = [&](auto part) { hash = (hash ^ static_cast<std::uint64_t>(part)) * 0x100000001b3U; };
    if (ignores_order(*node)) {
      mix(std::min(node->operands[0]->id, node->operands[1]->id));
      mix(std::max(node->operands[0]->id, node->operands[1]->id));
    } else {
      for (const ir::Value* operand : node->operands) mix(operand->id);
    }
    for (const std::int64_t size : node->attributes.shape) mix(size);
    for (const std::int64_t axis : node->attributes.axes) mix(axis);
    return hash;
  }

  bool operator()(const Node* a, const Node* b) const {
    if (a->op != b->op || a->attributes != b->attributes) return false;
    return a->operands == b->operands || (ignores_order(*a) && std::ranges::is_permutation(a->operands, b->operands));
  }
};

class Merger {
 public:
  bool run(ir::Graph& graph) {
    merge(graph.body);
    return !replacements_.empty();
  }

 private:
  void merge(ir::Region& region) {
    for (Node* node : std::exchange(region.nodes, {})) {
      replacements_.apply(*node);
      const Node* first = is_primitive(node->op) ? *visible_.insert(node).first : node;
      if (first != node) {
        for (std::size_t i = 0; i < node->results.size(); ++i) replacements_.add(node->results[i], first->results[i]);
        continue;
      }
      region.nodes.push_back(node);
      for (ir::Region& nested : node->regions) merge(nested);
    }
    for (const Node* node : region.nodes) {
      if (is_primitive(node->op)) visible_.erase(node);
    }
  }

  std::unordered_set<const Node*, SameComputation, SameComputation> visible_;
  Replacements replacements_;
};

}  // namespace

bool merge_subexpressions(ir::Graph& graph) { return Merger().run(graph); }

}  // namespace graph::passes
