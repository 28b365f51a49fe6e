// Where a function has a corner, equal operands share the cotangent evenly, and `abs` has none at 0.
#include <array>
#include <limits>
#include <numbers>

#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

Operand like(const Operand& x, double value) { return constant(value, dtype(x)); }
Operand negated(const Operand& x) { return map(Op::negate, x); }
Operand product(const Operand& a, const Operand& b) { return map(Op::multiply, a, b); }

/// A zero cotangent stays zero, whatever it meets.
Operand times(const Operand& cotangent, const Operand& factor) {
  return harmless(product(cotangent, factor), is_zero(cotangent));
}
Operand over(const Operand& cotangent, const Operand& divisor) {
  return harmless(map(Op::divide, cotangent, divisor), is_zero(cotangent));
}

/// Neither zero, subnormal, infinite nor NaN: it has all the precision of its dtype.
Operand is_normal(const Operand& x) {
  const double least = dtype(x) == f32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  return map(Op::bit_and, map(Op::less_equal, like(x, least), map(Op::abs, x)), is_finite(x));
}

/// `cotangent * factor / divisor`, in an order that overflows or underflows only when the result does.
Operand times_ratio(const Operand& cotangent, const Operand& factor, const Operand& divisor) {
  const Operand both = product(cotangent, factor),
                fits = map(Op::bit_or, is_normal(both), map(Op::bit_not, is_normal(factor)));
  const Operand quotient = map(Op::divide, select(fits, both, cotangent), divisor);
  return harmless(product(quotient, select(fits, like(cotangent, 1), factor)), is_zero(cotangent));
}

void of_negate(VjpContext& s, Operand g) {
  s.add(0, [&] { return negated(g); });
}

void of_abs(VjpContext& s, Operand g) {
  const Operand x = s.operand(0), zero = like(g, 0);
  s.add(0, [&] { return select(map(Op::less, x, zero), negated(g), select(map(Op::less, zero, x), g, zero)); });
}

void of_sqrt(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, product(like(g, 2), s.result())); });
}

void of_exp(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, s.result()); });
}

void of_log(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, s.operand(0)); });
}

void of_log1p(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, map(Op::add, like(g, 1), s.operand(0))); });
}

void of_sin(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, map(Op::cos, s.operand(0))); });
}

void of_cos(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, negated(map(Op::sin, s.operand(0)))); });
}

/// `1 - tanh^2` cancels far from 0. With `e = exp(-2|x|)` it is `4e / (1 + e)^2`, whose own derivative cancels near 0.
void of_tanh(VjpContext& s, Operand g) {
  s.add(0, [&] {
    const Operand x = s.operand(0), size = map(Op::abs, x), y = map(Op::tanh, x), one = like(g, 1);
    const Operand e = map(Op::exp, product(like(g, -2), size)), sum = map(Op::add, one, e);
    const Operand far = map(Op::divide, product(like(g, 4), e), product(sum, sum));
    return times(g, select(map(Op::less, size, one), map(Op::subtract, one, product(y, y)), far));
  });
}

void of_erf(VjpContext& s, Operand g) {
  const Operand x = s.operand(0), bell = map(Op::exp, negated(product(x, x)));
  s.add(0, [&] { return times(g, product(like(g, 2 * std::numbers::inv_sqrtpi), bell)); });
}

void of_add(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] { return g; });
}

void of_subtract(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] { return negated(g); });
}

void of_multiply(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, s.operand(1)); });
  s.add(1, [&] { return times(g, s.operand(0)); });
}

void of_divide(VjpContext& s, Operand g) {
  s.add(0, [&] { return over(g, s.operand(1)); });
  s.add(1, [&] { return negated(times_ratio(g, s.result(), s.operand(1))); });
}

void of_remainder(VjpContext& s, Operand g) {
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
void of_power(VjpContext& s, Operand g) {
  s.add(0, [&] { return power_by_base(s, g); });
  s.add(1, [&] {
    const Operand base = s.operand(0);
    return times(times(g, s.result()), map(Op::log, select(is_zero(base), like(g, 1), base)));
  });
}

template <Op kOp>
void of_extreme(VjpContext& s, Operand g) {
  const Operand a = s.operand(0), b = s.operand(1);
  const Operand first_wins = kOp == Op::minimum ? map(Op::less, a, b) : map(Op::less, b, a);
  const Operand ties = map(Op::equal, a, b), half = product(g, like(g, 0.5));
  s.add(0, [&] { return select(ties, half, select(first_wins, g, like(g, 0))); });
  s.add(1, [&] { return select(ties, half, select(first_wins, like(g, 0), g)); });
}

void of_select(VjpContext& s, Operand g) {
  const Operand condition = s.operand(0);
  s.add(1, [&] { return select(condition, g, like(g, 0)); });
  s.add(2, [&] { return select(condition, like(g, 0), g); });
}

void of_cast(VjpContext& s, Operand g) {
  s.add(0, [&] { return cast(g, s.type(0).dtype); });
}

constexpr std::array kRules{
    Rule{Op::negate, Reads::nothing, of_negate},
    Rule{Op::abs, Reads::operands, of_abs},
    Rule{Op::sqrt, Reads::result, of_sqrt},
    Rule{Op::exp, Reads::result, of_exp},
    Rule{Op::log, Reads::operands, of_log},
    Rule{Op::log1p, Reads::operands, of_log1p},
    Rule{Op::sin, Reads::operands, of_sin},
    Rule{Op::cos, Reads::operands, of_cos},
    Rule{Op::tanh, Reads::operands, of_tanh},
    Rule{Op::erf, Reads::operands, of_erf},
    Rule{Op::add, Reads::nothing, of_add},
    Rule{Op::subtract, Reads::nothing, of_subtract},
    Rule{Op::multiply, Reads::operands, of_multiply},
    Rule{Op::divide, Reads::both, of_divide},
    Rule{Op::remainder, Reads::both, of_remainder},
    Rule{Op::power, Reads::both, of_power},
    Rule{Op::minimum, Reads::operands, of_extreme<Op::minimum>},
    Rule{Op::maximum, Reads::operands, of_extreme<Op::maximum>},
    Rule{Op::select, Reads::nothing, of_select},
    Rule{Op::cast, Reads::nothing, of_cast},
};

}  // namespace

std::span<const Rule> elementwise_rules() { return kRules; }

}  // namespace graph::autodiff
