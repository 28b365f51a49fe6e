#include "passes/simplify.h"

#include <utility>

#include "passes/patterns.h"
#include "passes/rewriter.h"
#include "passes/simplify_rules.h"

namespace graph::passes {

bool simplify(ir::Graph& graph) {
  bool changed = Rewriter::run(graph, [](const ir::Node& node, Rewriter& rewriter) {
    return is_elementwise(node.op) ? simplify_elementwise(node, rewriter) : simplify_layout(node, rewriter);
  });
  for_each_node(graph.body, [&](ir::Node& node) {
    const ir::Node* negation = node.op == ir::Op::branch ? defined_by(node.operands.front(), ir::Op::bit_not) : nullptr;
    if (negation == nullptr) return;
    node.operands = negation->operands;
    std::swap(node.regions.front(), node.regions.back());
    changed = true;
  });
  return changed;
}

}  // namespace graph::passes
