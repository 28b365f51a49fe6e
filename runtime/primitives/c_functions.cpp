// Elementwise functions that the C math library computes, with their derivatives.
#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "primitives/composite.h"
#include "primitives/vjp.h"

namespace graph::autodiff {
namespace {

using namespace ops;
using Operands = std::span<const Operand>;

Operand plus(const Operand& a, const Operand& b) { return map(Op::add, a, b); }
Operand minus(const Operand& a, const Operand& b) { return map(Op::subtract, a, b); }
Operand quotient(const Operand& a, const Operand& b) { return map(Op::divide, a, b); }
Operand root(const Operand& x) { return map(Op::sqrt, x); }
Operand own(std::string_view name, const Operand& x) { return map(ir::op_named(name), x); }
Operand own(std::string_view name, const Operand& a, const Operand& b) { return map(ir::op_named(name), a, b); }

/// `1 - x^2`, without the cancellation near 1.
Operand one_less_square(const Operand& x) { return product(minus(like(x, 1), x), plus(like(x, 1), x)); }
Operand bell(const Operand& x) {
  return product(like(x, 2 * std::numbers::inv_sqrtpi), map(Op::exp, negated(product(x, x))));
}

/// The derivative of `lgamma`, in ops that can be differentiated again.
Operand digamma(const Operand& given) {
  constexpr int kShift = 10;
  constexpr std::array kBernoulliTerms{1.0 / 12,  -691.0 / 32760, 1.0 / 132, -1.0 / 240,
                                       1.0 / 252, -1.0 / 120,     1.0 / 12};
  const Operand x = cast(given, f64), one = like(x, 1), pi = like(x, std::numbers::pi);
  const Operand is_reflected = map(Op::less, x, like(x, 0));
  Operand z = select(is_reflected, minus(one, x), x), skipped = like(x, 0);
  for (int i = 0; i < kShift; ++i, z = plus(z, one)) skipped = plus(skipped, quotient(one, z));
  const Operand inverse = quotient(one, z), inverse_square = product(inverse, inverse);
  Operand tail = like(x, 0);
  for (const double term : kBernoulliTerms) tail = product(plus(tail, like(x, term)), inverse_square);
  const Operand value = minus(minus(map(Op::log, z), plus(product(like(x, 0.5), inverse), tail)), skipped);
  const Operand fraction = select(is_reflected, minus(x, map(Op::round, x)), like(x, 0.25));
  const Operand reflected = minus(value, quotient(pi, own("tan", product(pi, fraction))));
  return cast(select(is_reflected, reflected, value), dtype(given));
}

/// Halley's method on `erf`, from Winitzki's approximation, which is within 0.2%.
Operand erfinv(Operands operands) {
  constexpr double kA = 0.147;
  constexpr int kSteps = 3;
  const Operand given = cast(operands[0], f64), x = map(Op::abs, given), one = like(x, 1), rest = minus(one, x);
  const Operand is_tail = map(Op::less, like(x, 0.5), x);
  const Operand logarithm = select(is_tail, map(Op::log, one_less_square(x)), map(Op::log1p, negated(product(x, x))));
  const Operand middle = plus(like(x, 2 / (std::numbers::pi * kA)), product(logarithm, like(x, 0.5)));
  const Operand scaled = quotient(logarithm, like(x, -kA));
  Operand y = root(quotient(scaled, plus(root(plus(product(middle, middle), scaled)), middle)));
  for (int i = 0; i < kSteps; ++i) {
    const Operand excess = select(is_tail, minus(rest, own("erfc", y)), minus(map(Op::erf, y), x));
    y = minus(y, quotient(excess, plus(bell(y), product(y, excess))));
  }
  y = select(map(Op::equal, x, one), like(x, std::numeric_limits<double>::infinity()), y);
  return cast(own("copysign", y, given), dtype(operands[0]));
}

Operand logaddexp(Operands operands) {
  const Operand &a = operands[0], &b = operands[1];
  // Equal infinities have no difference.
  const Operand gap = select(map(Op::equal, a, b), like(a, 0), map(Op::abs, minus(a, b)));
  return plus(map(Op::maximum, a, b), map(Op::log1p, map(Op::exp, negated(gap))));
}

void logaddexp_vjp(VjpContext& s, Operand g) {
  const Operand a = s.operand(0), b = s.operand(1), one = like(g, 1);
  const Operand infinite = select(map(Op::equal, a, b), map(Op::bit_not, is_finite(a)), constant(false, boolean));
  const Operand gap = select(infinite, like(g, 0), minus(a, b)), is_less = map(Op::less, gap, like(g, 0));
  const Operand tail = map(Op::exp, select(is_less, gap, negated(gap))), total = plus(one, tail);
  s.add(0, [&] { return times(g, quotient(select(is_less, tail, one), total)); });
  s.add(1, [&] { return times(g, quotient(select(is_less, one, tail), total)); });
}

/// At the origin these two have the gradient 0, as `norm` has.
Operand radius_or_one(const Operand& radius) { return select(is_zero(radius), like(radius, 1), radius); }

void hypot_vjp(VjpContext& s, Operand g) {
  const Operand radius = radius_or_one(s.result());
  for (const std::size_t i : {0, 1}) s.add(i, [&] { return times(g, quotient(s.operand(i), radius)); });
}

void atan2_vjp(VjpContext& s, Operand g) {
  const Operand y = s.operand(0), x = s.operand(1), radius = radius_or_one(own("hypot", y, x));
  const auto over_square = [&](const Operand& side) {
    const Operand is_infinite = map(Op::equal, radius, like(g, std::numeric_limits<double>::infinity()));
    return select(is_infinite, like(g, 0), quotient(quotient(side, radius), radius));
  };
  s.add(0, [&] { return times(g, over_square(x)); });
  s.add(1, [&] { return times(g, negated(over_square(y))); });
}

void copysign_vjp(VjpContext& s, Operand g) {
  const Operand x = s.operand(0);
  s.add(0, [&] { return select(is_zero(x), like(g, 0), select(map(Op::equal, x, s.result()), g, negated(g))); });
}

void nextafter_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return g; });
}

// Each of these is a derivative, or the reciprocal of one.
Operand of_tan(const Operand& y) { return plus(like(y, 1), product(y, y)); }
Operand of_asin(const Operand& x) { return root(one_less_square(x)); }
Operand of_acos(const Operand& x) { return negated(of_asin(x)); }
Operand of_sinh(const Operand& x) { return own("cosh", x); }
Operand of_cosh(const Operand& x) { return own("sinh", x); }
Operand of_asinh(const Operand& x) { return own("hypot", x, like(x, 1)); }
Operand of_acosh(const Operand& x) { return product(root(minus(x, like(x, 1))), root(plus(x, like(x, 1)))); }
Operand of_expm1(const Operand& x) { return map(Op::exp, x); }
Operand of_log2(const Operand& x) { return quotient(like(x, std::numbers::log2e), x); }
Operand of_log10(const Operand& x) { return quotient(like(x, std::numbers::log10e), x); }
Operand of_erfc(const Operand& x) { return negated(bell(x)); }
Operand of_atan(const Operand& x) {
  const Operand inverse = quotient(like(x, 1), of_asinh(x));
  return product(inverse, inverse);
}

template <ir::Reads kReads, Operand (*kApply)(const Operand&, const Operand&), Operand (*kTerm)(const Operand&)>
constexpr ir::Vjp kRule{
    kReads, [](VjpContext& s, Operand g) {
      s.add(0, [&] { return kApply(g, kTerm(kReads == ir::Reads::result ? s.result() : s.operand(0))); });
    }};

template <std::size_t kSize>
struct Name {
  constexpr Name(const char (&given)[kSize]) { std::ranges::copy(given, text.begin()); }  // NOLINT(*-avoid-c-arrays)
  constexpr std::string_view view() const { return {text.data(), kSize - 1}; }

  std::array<char, kSize> text{};
};

template <Name kName>
Operand call_of(Operands operands) {
  std::vector all(operands.begin(), operands.end());
  return apply_all(Op::libm, all, {.function = kName.view()});
}

template <Name kName, std::size_t kOperands = 1>
constexpr ir::OpDef c_function(ir::Vjp vjp) {
  return kernels::composite<kOperands, ir::kFloats, call_of<kName>>({.name = kName.view(), .cost = 48, .vjp = vjp});
}

const ir::OpFamily kCFunctionOps{
    c_function<"tan">(kRule<ir::Reads::result, times, of_tan>),
    c_function<"asin">(kRule<ir::Reads::operands, over, of_asin>),
    c_function<"acos">(kRule<ir::Reads::operands, over, of_acos>),
    c_function<"atan">(kRule<ir::Reads::operands, times, of_atan>),
    c_function<"sinh">(kRule<ir::Reads::operands, times, of_sinh>),
    c_function<"cosh">(kRule<ir::Reads::operands, times, of_cosh>),
    c_function<"asinh">(kRule<ir::Reads::operands, over, of_asinh>),
    c_function<"acosh">(kRule<ir::Reads::operands, over, of_acosh>),
    c_function<"atanh">(kRule<ir::Reads::operands, over, one_less_square>),
    c_function<"expm1">(kRule<ir::Reads::operands, times, of_expm1>),
    c_function<"log2">(kRule<ir::Reads::operands, times, of_log2>),
    c_function<"log10">(kRule<ir::Reads::operands, times, of_log10>),
    c_function<"erfc">(kRule<ir::Reads::operands, times, of_erfc>),
    c_function<"lgamma">(kRule<ir::Reads::operands, times, digamma>),
    c_function<"atan2", 2>({ir::Reads::operands, atan2_vjp}),
    c_function<"hypot", 2>({ir::Reads::both, hypot_vjp}),
    c_function<"copysign", 2>({ir::Reads::both, copysign_vjp}),
    c_function<"nextafter", 2>({ir::Reads::nothing, nextafter_vjp}),
    kernels::composite<1, ir::kFloats, erfinv>({.name = "erfinv", .vjp = kRule<ir::Reads::result, over, bell>}),
    kernels::composite<2, ir::kFloats, logaddexp>({.name = "logaddexp", .vjp = {ir::Reads::operands, logaddexp_vjp}}),
};

}  // namespace
}  // namespace graph::autodiff
