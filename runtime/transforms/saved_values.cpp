#include "transforms/saved_values.h"

#include <algorithm>

namespace graph::autodiff {
namespace {

using ir::Node;
using ir::Value;

/// A chain this long counts as changing from trip to trip, which bounds the work of making one value again.
constexpr std::size_t kVaries = 16;

}  // namespace

SavedValues::SavedValues(Emitter& emitter, std::span<Node* const> forward) : emitter_(emitter) {
  for (const Node* node : forward) {
    for (const ir::Region& region : node->regions) survey(region, node->op == Op::loop ? 1 : 0);
  }
}

void SavedValues::survey(const ir::Region& region, std::size_t loop_depth) {
  for (const Value* argument : region.arguments) facts_[argument] = {loop_depth, kVaries};
  for (const Node* node : region.nodes) {
    for (const ir::Region& nested : node->regions) survey(nested, loop_depth + (node->op == Op::loop ? 1 : 0));
    const bool can_be_redone = node->results.size() == 1 && (ir::is_primitive(node->op) || node->op == Op::constant);
    std::size_t chain = can_be_redone ? 1 : kVaries;
    for (const Value* operand : node->operands) {
      if (const auto found = facts_.find(operand); found != facts_.end())
        chain = std::max(chain, found->second.chain + 1);
    }
    for (const Value* result : node->results) facts_[result] = {loop_depth, std::min(chain, kVaries)};
  }
}

bool SavedValues::is_worth_redoing(const Value& value) const {
  if (value.node == nullptr) return false;
  const Facts& facts = facts_.at(&value);
  switch (value.node->op) {
    case Op::constant:
    case Op::iota:
    case Op::broadcast:
    case Op::reshape:
    case Op::transpose:
    case Op::flip:
      return true;
    case Op::slice:
    case Op::gather: {
      const auto source = facts_.find(value.node->operands.front());
      return source == facts_.end() || source->second.chain < kVaries;
    }
    default:
      return facts.loop_depth > 0 && facts.chain < kVaries;
  }
}

Value* SavedValues::get(Value* value, const Node& user) {
  const auto facts = facts_.find(value);
  if (facts == facts_.end()) return value;
  Value*& copy = in_piece_[value];
  if (copy != nullptr) return copy;
  if (is_worth_redoing(*value)) return copy = redo(*value->node, user);
  if (facts->second.loop_depth >= loops_.size()) {
    const Node* maker = value->node;
    const bool measures_result = maker != nullptr && maker->op == Op::size && maker->operands.front()->node == &user;
    return copy = save(value, maker == &user || measures_result ? emitter_.after(*maker) : emitter_.before(user),
                       *emitter_.out);
  }
  OpenLoop& loop = loops_[facts->second.loop_depth];
  Value*& shared = loop.copies[value];
  if (shared == nullptr) shared = save(value, emitter_.before(*loop.node), *loop.outside);
  return shared;
}

Value* SavedValues::redo(const Node& node, const Node& user) {
  if (node.op == Op::constant) return emitter_.value_of({node.constant});
  std::vector<Operand> operands;
  for (Value* operand : node.operands) operands.push_back(staged(get(operand, user)));
  Value* again = emitter_.apply(node.op, operands, node.attributes).staged;
  again->node->stops_gradient = node.stops_gradient;
  return again;
}

Value* SavedValues::save(Value* value, Nodes& forward, Nodes& backward) {
  const std::size_t stack = emitter_.new_stack();
  emitter_.into(forward, [&] { emitter_.push(stack, value); });
  emitter_.into(backward, [&] { value = emitter_.pop(stack, value->type); });
  return value;
}

}  // namespace graph::autodiff
