#include "primitives/jvp.h"

#include <algorithm>
#include <utility>

#include "primitives/collectives.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// Runs an op's `vjp` rule for one operand, which it takes to have the given shape.
class OneOperand final : public VjpContext {
 public:
  OneOperand(const JvpContext& use, std::size_t position, const Dims& shape)
      : VjpContext(use.op, use.attributes), use_(use), position_(position), shape_(shape) {}

  Operand run(Operand cotangent) && {
    pass_on({std::move(cotangent)});
    return std::move(part_);
  }

 private:
  std::size_t count() const override { return use_.operands.size(); }
  ir::NamedType type(std::size_t position) override { return {dtype(use_.operands[position]), shape_}; }
  Operand operand(std::size_t position) override { return use_.operands[position]; }
  Operand result_at(std::size_t position) override { return use_.results[position]; }
  bool wants(std::size_t position) const override { return position == position_; }
  Operand take(std::size_t /*position*/) override { return std::exchange(part_, {}); }
  void put(std::size_t /*position*/, Operand cotangent) override { part_ = std::move(cotangent); }
  Operand choose(const Operand& condition, Operand usual, const std::function<Operand()>& other) override {
    return select(condition, usual, other());
  }

  const JvpContext& use_;
  std::size_t position_;
  Dims shape_;
  Operand part_;
};

/// The Jacobian is diagonal, and so its own transpose.
Operand elementwise_tangent(const JvpContext& context) {
  const Dims whole = shape(context.results[0]);
  Operand total;
  for (std::size_t i = 0; i < context.tangents.size(); ++i) {
    if (is_absent(context.tangents[i])) continue;
    total = sum_of(std::move(total), OneOperand(context, i, whole).run(broadcast(context.tangents[i], whole)));
  }
  return total;
}

/// Each element counts towards one result, so a cotangent of ones gives all the weights.
Operand reduction_tangent(const JvpContext& context) {
  const Operand& result = context.results[0];
  const Operand weights =
      OneOperand(context, 0, shape(context.operands[0])).run(filled(1, dtype(result), shape(result)));
  return along(Op::reduce_sum, times(context.tangents[0], weights), context.attributes.axis);
}

}  // namespace

Operand JvpContext::tangent_or_zeros(std::size_t position) const {
  return is_absent(tangents[position]) ? zeros(named_type(operands[position])) : tangents[position];
}

std::vector<Operand> tangents_of_results(const JvpContext& context) {
  if (ir::is_collective(context.op)) return collective_jvp(context);
  const ir::OpDef& record = definition(context.op);
  const auto can_vary = [](const Operand& result) { return can_have_cotangent(type(result)); };
  if (!has_gradient(context.op) || std::ranges::all_of(context.tangents, is_absent) ||
      std::ranges::none_of(context.results, can_vary)) {
    return {};
  }
  if (record.jvp != nullptr) return record.jvp(context);
  if (is_elementwise(context.op)) return {elementwise_tangent(context)};
  if (is_reduction(context.op)) return {reduction_tangent(context)};
  if (record.vjp.apply == refuse_gradient) raise("jvp: ", record.name, " has no derivative");
  ir::fail_for_lack_of_entry("forward mode", context.op);
}

std::vector<Operand> linear_jvp(const JvpContext& context) {
  std::vector<Operand> operands = context.operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (is_floating(dtype(operands[i]))) operands[i] = context.tangent_or_zeros(i);
  }
  return {apply_all(context.op, operands, context.attributes)};
}

std::vector<Operand> bilinear_jvp(const JvpContext& context) {
  const auto part = [&](std::size_t varied) {
    if (is_absent(context.tangents[varied])) return Operand{};
    std::vector<Operand> operands = context.operands;
    operands[varied] = context.tangents[varied];
    return apply_all(context.op, operands, context.attributes);
  };
  return {sum_of(part(0), part(1))};
}

}  // namespace graph::autodiff
