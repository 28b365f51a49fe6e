// Elementwise arithmetic on two operands.

#include "kernels/elementwise.h"
#include "kernels/power.h"
#include "kernels/scalar.h"
#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

void add_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] { return g; });
}

void subtract_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] { return negated(g); });
}

void multiply_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, s.operand(1)); });
  s.add(1, [&] { return times(g, s.operand(0)); });
}

void divide_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, s.operand(1)); });
  s.add(1, [&] { return negated(times_ratio(g, s.result(), s.operand(1))); });
}

void remainder_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] {
    const Operand y = s.result(), removed = map(Op::subtract, y, s.operand(0));
    return times(g, map(Op::round, map(Op::divide, removed, s.operand(1))));
  });
}

/// `n x^(n - 1)`, or `n x^n / x` where the first would lose accuracy: `n - 1` is rounded, or that power is out of
/// range. The second cancels in further derivatives, so it is not used throughout. At a base of 0, `x^0` is constant.
Operand power_by_base(VjpContext& s, const Operand& g) {
  const Operand base = s.operand(0), exponent = s.operand(1), y = s.result(), one = like(g, 1);
  const Operand less_one = map(Op::subtract, exponent, one), lowered = map(Op::power, base, less_one);
  const Operand is_exact =
      map(Op::bit_and, map(Op::equal, map(Op::add, less_one, one), exponent), map(Op::less, less_one, exponent));
  const Operand factor = product(exponent, harmless(lowered, is_zero(exponent)));
  const Operand is_accurate = map(Op::bit_and, is_exact, map(Op::bit_and, is_normal(lowered), is_finite(factor)));
  const Operand has_ratio = map(Op::bit_and, is_normal(y), map(Op::less, like(g, 0), map(Op::abs, base)));
  const Operand takes_ratio = map(Op::bit_and, has_ratio, map(Op::bit_not, is_accurate));
  // A small exponent comes in first and a large one last, so that nothing overflows on the way.
  const Operand is_small = map(Op::less, map(Op::abs, exponent), one);
  const Operand ratio = times_ratio(g, product(y, select(is_small, exponent, one)), base);
  return select(takes_ratio, times(ratio, select(is_small, one, exponent)), times(g, factor));
}

/// `0^n` is constant in the exponent.
void power_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return power_by_base(s, g); });
  s.add(1, [&] {
    const Operand base = s.operand(0);
    return times(times(g, s.result()), map(Op::log, select(is_zero(base), like(g, 1), base)));
  });
}

/// Equal operands share the cotangent evenly.
template <Op kOp>
void extreme_vjp(VjpContext& s, Operand g) {
  const Operand a = s.operand(0), b = s.operand(1);
  const Operand first_wins = kOp == Op::minimum ? map(Op::less, a, b) : map(Op::less, b, a);
  const Operand ties = map(Op::equal, a, b), half = product(g, like(g, 0.5));
  s.add(0, [&] { return select(ties, half, select(first_wins, g, like(g, 0))); });
  s.add(1, [&] { return select(ties, half, select(first_wins, like(g, 0), g)); });
}

}  // namespace
}  // namespace graph::autodiff

namespace graph::kernels {
namespace {

/// The kernel for floats depends on how many there are.
RowKernel integer_power_kernel(DType dtype) {
  return is_floating(dtype) ? nullptr : kernel_for<2, kNumbers, Power>(dtype);
}

/// Of two NaNs the CPU gives the first, but a compiler swaps the operands of a sum or a product as it likes.
template <class Commutative>
struct FirstNan {
  template <class T>
  T operator()(T a, T b) const {
    return Commutative{}(a, is_nan(a) ? T{} : b);
  }
};

const OpFamily kArithmeticOps{
    binary<kNumbers, FirstNan<Add>>(
        {.op = Op::add, .name = "add", .is_commutative = true, .vjp = {Reads::nothing, autodiff::add_vjp}}),
    binary<kNumbers, Subtract>(
        {.op = Op::subtract, .name = "subtract", .vjp = {Reads::nothing, autodiff::subtract_vjp}}),
    binary<kNumbers, FirstNan<Multiply>>({.op = Op::multiply,
                                          .name = "multiply",
                                          .is_commutative = true,
                                          .vjp = {Reads::operands, autodiff::multiply_vjp}}),
    binary<kNumbers, Divide>(
        {.op = Op::divide, .name = "divide", .cost = 4, .vjp = {Reads::both, autodiff::divide_vjp}}),
    binary<kNumbers, Remainder>(
        {.op = Op::remainder, .name = "remainder", .cost = 48, .vjp = {Reads::both, autodiff::remainder_vjp}}),
    {.op = Op::power,
     .name = "power",
     .kind = Kind::elementwise,
     .cost = 48,
     .type_rule = infer_elementwise<2, kNumbers>,
     .evaluate = evaluate_power,
     .row_kernel = integer_power_kernel,
     .vjp = {Reads::both, autodiff::power_vjp}},
    binary<kAnyDType, Minimum>(
        {.op = Op::minimum, .name = "minimum", .vjp = {Reads::operands, autodiff::extreme_vjp<Op::minimum>}}),
    binary<kAnyDType, Maximum>(
        {.op = Op::maximum, .name = "maximum", .vjp = {Reads::operands, autodiff::extreme_vjp<Op::maximum>}}),
};

}  // namespace
}  // namespace graph::kernels
