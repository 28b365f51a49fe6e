#include "transforms/forward.h"

#include <utility>

#include "primitives/jvp.h"

namespace graph::autodiff {

Operand Forward::apply(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  return std::move(apply_several(op, operands, attributes).front());
}

std::vector<Operand> Forward::apply_several(Op op, std::span<Operand> operands, const ir::Attributes& attributes) {
  JvpContext context{op, attributes};
  for (const Operand& x : operands) {
    context.operands.push_back(unwrapped(x));
    context.tangents.push_back(owns(x) ? tangents_[x.mark.entry] : Operand{});
  }
  context.results = definition(op).results > 1 ? apply_several_below(op, operands, attributes)
                                               : std::vector{apply_below(op, operands, attributes)};
  const ops::Interception lower(below());
  const std::vector<Operand> tangents = tangents_of_results(context);
  for (std::size_t i = 0; i < tangents.size(); ++i) {
    if (!is_absent(tangents[i])) context.results[i] = with_tangent(std::move(context.results[i]), tangents[i]);
  }
  return std::move(context.results);
}

Operand Forward::with_tangent(Operand x, Operand tangent) {
  wrap(x);
  tangents_.push_back(std::move(tangent));
  return x;
}

Operand Forward::tangent_of(const Operand& x) const {
  return owns(x) ? tangents_[x.mark.entry] : zeros(ops::named_type(x));
}

}  // namespace graph::autodiff
