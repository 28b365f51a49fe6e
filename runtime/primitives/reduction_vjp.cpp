// Equal extremes share their cotangent evenly.
#include <array>
#include <limits>
#include <numbers>

#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// Puts the reduced axis back.
Operand kept(const VjpContext& s, const Operand& reduced) { return insert_axis(reduced, s.attributes.axis); }
Operand total(const VjpContext& s, const Operand& x) { return kept(s, along(Op::reduce_sum, x, s.attributes.axis)); }

void of_sum(VjpContext& s, Operand g) {
  s.add(0, [&] { return broadcast(kept(s, g), s.type(0).shape); });
}

Operand real(double value) { return constant(value, f64); }

/// `x * 2^exponent`, of `f64`. It takes three steps, since that power alone may be out of range.
Operand scaled(const Operand& x, const Operand& exponent) {
  const Operand limited = map(Op::minimum, map(Op::maximum, exponent, real(-3000)), real(3000));
  const Operand third = map(Op::floor, map(Op::divide, limited, real(3)));
  const Operand rest = map(Op::subtract, limited, map(Op::add, third, third)), step = map(Op::power, real(2), third);
  return map(Op::multiply, map(Op::multiply, map(Op::multiply, x, map(Op::power, real(2), rest)), step), step);
}

/// For each factor, a whole number near its binary logarithm. They round the running sum of the logarithms, so every
/// run of the scaled factors has a product near 1.
Operand exponents_of(const Operand& factors, int axis) {
  const Operand natural = map(Op::log, map(Op::abs, factors));
  const Operand own = map(Op::multiply, natural, real(std::numbers::log2e)), so_far = along(Op::cumsum, own, axis);
  return map(Op::subtract, map(Op::floor, so_far), map(Op::floor, map(Op::subtract, so_far, own)));
}

/// The product of the other elements. Zeros, infinities, NaNs and the binary exponents are kept apart from the rest, so
/// that an element can be divided out again and the whole product need not be in range.
void of_prod(VjpContext& s, Operand g) {
  const int axis = s.attributes.axis;
  const Operand x = cast(s.operand(0), f64), zero = real(0), one = real(1), vanishes = is_zero(x);
  const auto sum_of_others = [&](const Operand& parts) { return map(Op::subtract, total(s, parts), parts); };
  const Operand unit = select(map(Op::less, x, zero), real(-1), one);
  const Operand factors = select(vanishes, one, select(is_finite(x), x, unit)), exponents = exponents_of(factors, axis);
  const Operand mantissas = scaled(factors, map(Op::negate, exponents));
  const Operand of_mantissas = map(Op::divide, kept(s, along(Op::reduce_prod, mantissas, axis)), mantissas);
  // A single other zero stays a value, since a second derivative is not zero by it.
  const Operand count = sum_of_others(cast(vanishes, f64));
  const Operand of_zeros =
      select(is_zero(count), one, select(map(Op::equal, count, one), sum_of_others(select(vanishes, x, zero)), zero));
  const auto has_no_other = [&](const Operand& is_one) { return is_zero(sum_of_others(cast(is_one, f64))); };
  const Operand infinity = real(std::numeric_limits<double>::infinity());
  const Operand of_infinities = select(has_no_other(map(Op::equal, map(Op::abs, x), infinity)), one, infinity);
  const Operand of_non_finite = select(has_no_other(map(Op::bit_not, map(Op::equal, x, x))), of_infinities,
                                       real(std::numeric_limits<double>::quiet_NaN()));
  const Operand cotangent = cast(kept(s, g), f64);
  const Operand part =
      map(Op::multiply, cotangent, map(Op::multiply, of_mantissas, map(Op::multiply, of_zeros, of_non_finite)));
  s.add(0, [&] { return cast(harmless(scaled(part, sum_of_others(exponents)), is_zero(cotangent)), dtype(g)); });
}

void of_extreme(VjpContext& s, Operand g) {
  const Operand x = s.operand(0), wins = map(Op::equal, x, kept(s, s.result()));
  const Operand share = map(Op::divide, kept(s, g), total(s, cast(wins, dtype(g))));
  s.add(0, [&] { return select(wins, share, constant(0, dtype(g))); });
}

void of_cumsum(VjpContext& s, Operand g) {
  const int axis = s.attributes.axis;
  s.add(0, [&] { return along(Op::flip, along(Op::cumsum, along(Op::flip, g, axis), axis), axis); });
}

constexpr std::array kRules{
    Rule{Op::reduce_sum, Reads::nothing, of_sum},  Rule{Op::reduce_prod, Reads::operands, of_prod},
    Rule{Op::reduce_max, Reads::both, of_extreme}, Rule{Op::reduce_min, Reads::both, of_extreme},
    Rule{Op::cumsum, Reads::nothing, of_cumsum},
};

}  // namespace

std::span<const Rule> reduction_rules() { return kRules; }

}  // namespace graph::autodiff
