#include "trace/caller/guards.h"

#include <array>

#include "graph/error.hpp"

namespace graph::trace {

template <class ValueOf>
Array Guards::evaluate(const Step& step, std::span<const Leaf> leaves, const ValueOf& value_of) {
  if (step.op == ir::Op::constant) return step.leaf ? leaves[*step.leaf].contents() : step.traced;
  if (step.op == ir::Op::size) return Array::scalar(leaves[*step.leaf].contents().shape()[step.attributes.axis]);
  std::array<Array, 4> operands;
  for (std::size_t i = 0; i < step.operands.size(); ++i) operands.at(i) = value_of(step.operands[i]);
  return ir::definition(step.op).evaluate(std::span(operands).first(step.operands.size()), step.attributes, step.type);
}

const ir::Value* Guards::source_of(const ir::Value* result) const {
  while (forwards_.contains(result)) result = forwards_.at(result);
  return result;
}

std::size_t Guards::step_for(const ir::Value* value, std::span<const Leaf> leaves) {
  // An unrolled loop makes chains too long to follow by recursion.
  std::vector<const ir::Value*> pending{source_of(value)};
  while (!pending.empty()) {
    const ir::Value* next = pending.back();
    if (positions_.contains(next)) {
      pending.pop_back();
      continue;
    }
    Step step{.source = next, .type = next->type};
    if (const auto input = inputs_.find(next); input != inputs_.end()) {
      step.leaf = input->second;
    } else if (next->node == nullptr || ir::has_regions(next->node->op)) {
      throw InternalError("a guard depends on control flow");
    } else if (next->node->op == ir::Op::size) {
      step.op = ir::Op::size;
      step.attributes = next->node->attributes;
      step.leaf = inputs_.at(next->node->operands.front());
    } else {
      step.op = next->node->op;
      step.attributes = next->node->attributes;
      step.traced = next->node->constant;
      for (const ir::Value* operand : next->node->operands) {
        const auto known = positions_.find(source_of(operand));
        if (known == positions_.end()) {
          pending.push_back(source_of(operand));
          continue;
        }
        step.operands.push_back(known->second);
        if (!step.leaf) step.leaf = steps_[known->second].leaf;
      }
      if (pending.back() != next) continue;
    }
    step.traced = evaluate(step, leaves, [this](std::size_t i) { return steps_[i].traced; });
    positions_[next] = steps_.size();
    steps_.push_back(std::move(step));
  }
  return positions_.at(source_of(value));
}

Array Guards::require(const ir::Value* value, std::span<const Leaf> leaves) {
  const std::size_t position = step_for(value, leaves);
  if (guards_.empty() || guards_.back() != position) guards_.push_back(position);
  return steps_[position].traced;
}

std::optional<std::size_t> Guards::Checker::violation(std::span<const Leaf> leaves, std::size_t count) {
  const std::vector<Step>& steps = guards_.steps_;
  values_.reserve(steps.size());
  for (; checked_ < count; ++checked_) {
    const std::size_t guard = guards_.guards_[checked_];
    while (values_.size() <= guard) {
      values_.push_back(evaluate(steps[values_.size()], leaves, [&](std::size_t i) { return values_[i]; }));
    }
    if (!values_[guard].identical(steps[guard].traced)) return steps[guard].leaf.value_or(0);
  }
  return std::nullopt;
}

void Guards::truncate(const Mark& mark) {
  for (; steps_.size() > mark.steps; steps_.pop_back()) positions_.erase(steps_.back().source);
  guards_.resize(mark.guards);
}

}  // namespace graph::trace
