#include "primitives/composite.h"
#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

// max(x, 0) + log1p(exp(-|x|)), which does not overflow.
Operand softplus(std::span<const Operand> operands) {
  const Operand& x = operands[0];
  const Operand tail = map(Op::log1p, map(Op::exp, negated(map(Op::abs, x))));
  return map(Op::add, map(Op::maximum, x, like(x, 0)), tail);
}

// `g` is the cotangent of the result. `add` passes a part of it on to operand 0, if a gradient needs that.
void softplus_vjp(VjpContext& context, Operand g) {
  context.add(0, [&] {
    const Operand x = context.operand(0), one = like(x, 1), is_negative = map(Op::less, x, like(x, 0));
    const Operand tail = map(Op::exp, select(is_negative, x, negated(x)));
    return times(g, map(Op::divide, select(is_negative, tail, one), map(Op::add, one, tail)));
  });
}

const ir::OpFamily kSoftplusOps{
    kernels::composite<1, ir::kFloats, softplus>({.name = "softplus", .vjp = {ir::Reads::operands, softplus_vjp}}),
};

}  // namespace
}  // namespace graph::autodiff
