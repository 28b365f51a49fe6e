#include "batching/divergence.h"

#include <algorithm>
#include <utility>

#include "core/shapes.h"

namespace graph::batching {

using ir::Node;
using ir::Op;
using ir::Value;

bool has_custom_rule(const Node& node) {
  const auto holds_one = [](const ir::Region& region) {
    return std::ranges::any_of(region.nodes, [](const Node* inner) { return has_custom_rule(*inner); });
  };
  if (node.op == Op::call) return node.callee->vjp != nullptr || holds_one(node.callee->body->body);
  return std::ranges::any_of(node.regions, holds_one);
}

Divergence::Divergence(std::span<Node* const> nodes, std::span<Value* const> differing, bool has_own_rules)
    : batched_(differing.begin(), differing.end()) {
  ir::for_each_node({{}, {nodes.begin(), nodes.end()}}, [&](const Node& node) {
    if (has_own_rules && node.op == Op::call && !node.operands.empty() && has_custom_rule(node))
      batched_.insert(node.results.begin(), node.results.end());
  });
  std::vector<const Node*> around;
  find_escapes(nodes, around);
  while (std::exchange(has_grown_, false)) spread(nodes, nullptr);
  for (const Node* masked : masked_) {
    if (masked->op != Op::loop) continue;
    largest_ = std::max<std::int64_t>(largest_, 1);
    ir::for_each_node(masked->regions.front(), [&](const Node& node) {
      for (const Value* result : node.results) {
        if (is_batched(result)) largest_ = std::max(largest_, detail::with_open_as(result->type.shape, 1).elements());
      }
    });
  }
}

void Divergence::find_escapes(std::span<Node* const> nodes, std::vector<const Node*>& around) {
  for (const Node* node : nodes) {
    if (node->target != nullptr) escaped_.insert(std::ranges::find(around, node->target) + 1, around.end());
    around.push_back(node);
    for (const ir::Region& region : node->regions) find_escapes(region.nodes, around);
    around.pop_back();
  }
}

void Divergence::mask(const Node& node) {
  has_grown_ |= masked_.insert(&node).second;
  for (const Value* result : node.results) add(result);
  for (const Value* argument : node.regions.front().arguments) add(argument);
}

void Divergence::spread(std::span<Node* const> nodes, const Node* parent) {
  for (const Node* node : nodes) {
    for (std::size_t i = 0; i < node->operands.size(); ++i) {
      if (!is_batched(node->operands[i])) continue;
      if (node->target != nullptr) add(ir::receivers(*node)[i]);
      if (node->op == Op::loop) add(node->regions.front().arguments[i]);
      if (node->op == Op::branch) mask(*node);
      if (node->op == Op::push) has_grown_ |= stacks_.insert(node->stack).second;
      if (ir::has_regions(node->op) || node->op == Op::size) continue;
      for (const Value* result : node->results) add(result);
    }
    if (node->op == Op::pop && is_batched_stack(node->stack)) add(node->result());
    for (const ir::Region& region : node->regions) spread(region.nodes, node);
    // A jump is masked all the way or not at all.
    if (is_escaped(*node) && (is_masked(*node) || is_masked(*parent))) {
      mask(*node);
      mask(*parent);
    }
  }
}

}  // namespace graph::batching
