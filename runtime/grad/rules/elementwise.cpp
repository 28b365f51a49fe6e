// Where a function has a corner, the slope goes to the second of two equal operands, and `abs` has none at 0.
#include <array>
#include <numbers>

#include "grad/rule.h"

namespace graph::autodiff {
namespace {

using namespace ops;

Operand like(const Operand& x, double value) { return constant(value, dtype(x)); }
Operand negated(const Operand& x) { return map(Op::negate, x); }
Operand product(const Operand& a, const Operand& b) { return map(Op::multiply, a, b); }

/// A zero slope stays zero, whatever it meets.
Operand times(const Operand& slope, const Operand& factor) { return harmless(product(slope, factor), is_zero(slope)); }
Operand over(const Operand& slope, const Operand& divisor) {
  return harmless(map(Op::divide, slope, divisor), is_zero(slope));
}

void of_negate(Step& s, Operand g) {
  s.add(0, [&] { return negated(g); });
}

void of_abs(Step& s, Operand g) {
  const Operand x = s.operand(0), zero = like(g, 0);
  s.add(0, [&] { return select(map(Op::less, x, zero), negated(g), select(map(Op::less, zero, x), g, zero)); });
}

void of_sqrt(Step& s, Operand g) {
  s.add(0, [&] { return over(g, product(like(g, 2), s.result())); });
}

void of_exp(Step& s, Operand g) {
  s.add(0, [&] { return times(g, s.result()); });
}

void of_log(Step& s, Operand g) {
  s.add(0, [&] { return over(g, s.operand(0)); });
}

void of_log1p(Step& s, Operand g) {
  s.add(0, [&] { return over(g, map(Op::add, like(g, 1), s.operand(0))); });
}

void of_sin(Step& s, Operand g) {
  s.add(0, [&] { return times(g, map(Op::cos, s.operand(0))); });
}

void of_cos(Step& s, Operand g) {
  s.add(0, [&] { return times(g, negated(map(Op::sin, s.operand(0)))); });
}

void of_tanh(Step& s, Operand g) {
  const Operand y = s.result();
  s.add(0, [&] { return times(g, map(Op::subtract, like(g, 1), product(y, y))); });
}

void of_erf(Step& s, Operand g) {
  const Operand x = s.operand(0), bell = map(Op::exp, negated(product(x, x)));
  s.add(0, [&] { return times(g, product(like(g, 2 * std::numbers::inv_sqrtpi), bell)); });
}

void of_add(Step& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] { return g; });
}

void of_subtract(Step& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] { return negated(g); });
}

void of_multiply(Step& s, Operand g) {
  s.add(0, [&] { return times(g, s.operand(1)); });
  s.add(1, [&] { return times(g, s.operand(0)); });
}

void of_divide(Step& s, Operand g) {
  s.add(0, [&] { return over(g, s.operand(1)); });
  s.add(1, [&] { return times(g, negated(map(Op::divide, s.result(), s.operand(1)))); });
}

void of_remainder(Step& s, Operand g) {
  s.add(0, [&] { return g; });
  s.add(1, [&] {
    const Operand y = s.result(), removed = map(Op::subtract, y, s.operand(0));
    return times(g, map(Op::round, map(Op::divide, removed, s.operand(1))));
  });
}

/// At a base of 0, `x^0` is constant in the base, and `0^n` in the exponent.
void of_power(Step& s, Operand g) {
  const Operand base = s.operand(0), one = like(g, 1);
  s.add(0, [&] {
    const Operand exponent = s.operand(1), lowered = map(Op::power, base, map(Op::subtract, exponent, one));
    return times(g, product(exponent, harmless(lowered, is_zero(exponent))));
  });
  s.add(1, [&] { return times(g, product(s.result(), map(Op::log, select(is_zero(base), one, base)))); });
}

void share(Step& s, const Operand& g, const Operand& goes_to_first, std::size_t first) {
  s.add(first, [&] { return select(goes_to_first, g, like(g, 0)); });
  s.add(first + 1, [&] { return select(goes_to_first, like(g, 0), g); });
}

void of_minimum(Step& s, Operand g) {
  const Operand a = s.operand(0);
  share(s, g, map(Op::less, a, s.operand(1)), 0);
}

void of_maximum(Step& s, Operand g) {
  const Operand a = s.operand(0);
  share(s, g, map(Op::less, s.operand(1), a), 0);
}

void of_select(Step& s, Operand g) { share(s, g, s.operand(0), 1); }

void of_cast(Step& s, Operand g) {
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
    Rule{Op::tanh, Reads::result, of_tanh},
    Rule{Op::erf, Reads::operands, of_erf},
    Rule{Op::add, Reads::nothing, of_add},
    Rule{Op::subtract, Reads::nothing, of_subtract},
    Rule{Op::multiply, Reads::operands, of_multiply},
    Rule{Op::divide, Reads::both, of_divide},
    Rule{Op::remainder, Reads::both, of_remainder},
    Rule{Op::power, Reads::both, of_power},
    Rule{Op::minimum, Reads::operands, of_minimum},
    Rule{Op::maximum, Reads::operands, of_maximum},
    Rule{Op::select, Reads::nothing, of_select},
    Rule{Op::cast, Reads::nothing, of_cast},
};

}  // namespace

std::span<const Rule> elementwise_rules() { return kRules; }

}  // namespace graph::autodiff
