// The elementary functions of a complex number, in terms of real ones. Branch cuts and their sides are C's.
#include <limits>
#include <numbers>
#include <utility>
#include <vector>

#include "operands/complex.h"
#include "primitives/composite.h"
#include "primitives/jvp.h"

namespace graph::autodiff {
namespace {

using namespace ops;

/// A real or complex operand with operators, so that the formulas below read as such.
struct Term {
  Term number(double constant) const { return {ops::constant(constant, detail::real_dtype(dtype(value)))}; }
  Term real() const { return {real_part(value)}; }
  Term imag() const { return {imag_part(value)}; }

  Operand value;
};

Term of(Op op, const Term& x) { return {map(op, x.value)}; }
Term of(Op op, const Term& a, const Term& b) { return {map(op, a.value, b.value)}; }
template <class... Terms>
Term of(const char* c_function, const Terms&... terms) {
  return {apply(Op::libm, {.function = c_function}, terms.value...)};
}

Term operator-(const Term& x) { return of(Op::negate, x); }
Term operator+(const Term& a, const Term& b) { return of(Op::add, a, b); }
Term operator-(const Term& a, const Term& b) { return of(Op::subtract, a, b); }
Term operator*(const Term& a, const Term& b) { return of(Op::multiply, a, b); }
Term operator/(const Term& a, const Term& b) { return of(Op::divide, a, b); }
Term operator+(const Term& a, double b) { return a + a.number(b); }
Term operator-(double a, const Term& b) { return b.number(a) - b; }
Term operator*(const Term& a, double b) { return a * a.number(b); }
Term operator<(const Term& a, double b) { return of(Op::less, a, a.number(b)); }
Term operator>(const Term& a, double b) { return of(Op::less, a.number(b), a); }
Term equals(const Term& a, double b) { return of(Op::equal, a, a.number(b)); }
Term choice(const Term& condition, const Term& a, const Term& b) { return {select(condition.value, a.value, b.value)}; }
Term joined(const Term& real, const Term& imag) { return {from_parts(real.value, imag.value)}; }
Term inverse(const Term& z) { return z.number(1) / z; }
Term times_i(const Term& z) { return joined(-z.imag(), z.real()); }
Term over_i(const Term& z) { return joined(z.imag(), -z.real()); }
/// `size * factor`, which stays zero for an infinite size.
Term scaled(const Term& size, const Term& factor) {
  return choice(equals(factor, 0), of("copysign", size.number(1), size) * factor, size * factor);
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Term abs_of(const Term& z) { return of("hypot", z.real(), z.imag()); }

Term exp_of(const Term& z) {
  constexpr double kShift = 32, kExpOfShift = 78962960182680.695;
  const Term x = z.real(), is_large = x > (dtype(x.value) == f32 ? 80 : 700);
  const Term y = choice(equals(x, -kInfinity), {harmless(z.imag().value, constant(true, boolean))}, z.imag());
  // The length alone may overflow where the parts do not.
  const Term length = of(Op::exp, choice(is_large, x + -kShift, x));
  const Term rest = choice(is_large, x.number(kExpOfShift), x.number(1));
  return joined(length * of(Op::cos, y) * rest, choice(equals(y, 0), y, length * of(Op::sin, y) * rest));
}

Term expm1_of(const Term& z) {
  const Term x = z.real(), y = z.imag(), half = of(Op::sin, y * 0.5);
  return joined(of("expm1", x) * of(Op::cos, y) - half * half * 2, scaled(of(Op::exp, x), of(Op::sin, y)));
}

Term log_of(const Term& z) {
  const Term x = of(Op::abs, z.real()), y = of(Op::abs, z.imag()), length = abs_of(z);
  const Term large = of(Op::maximum, x, y), small = of(Op::minimum, x, y);
  const Term near_one = of(Op::log1p, (large + -1) * (large + 1) + small * small) * 0.5;
  return joined(choice(of(Op::abs, length + -1) < 0.25, near_one, of(Op::log, length)),
                of("atan2", z.imag(), z.real()));
}

Term log1p_of(const Term& z) {
  const Term x = z.real(), y = z.imag(), far = of(Op::log, z + 1);
  const Term near_zero = of(Op::log1p, x * (x + 2) + y * y) * 0.5;
  return joined(choice(of(Op::abs, x) + of(Op::abs, y) < 0.5, near_zero, far.real()), far.imag());
}

Term sqrt_of(const Term& z) {
  const Term x = z.real(), y = z.imag(), across = of(Op::abs, x), up = of(Op::abs, y);
  // Scaling by a power of four keeps the length in range.
  const Term root = choice(of(Op::maximum, across, up) > 1, x.number(0.5), x.number(0x1p28)), scale = root * root;
  const Term finite = of(Op::sqrt, (across * scale + of("hypot", x * scale, y * scale)) * 0.5) / root;
  const Term is_endless = equals(up, kInfinity), larger = choice(is_endless, up, finite);
  const Term smaller = choice(is_endless, up, choice(equals(larger, 0), larger, up / (larger * 2)));
  return joined(choice(x < 0, smaller, larger), of("copysign", choice(x < 0, larger, smaller), y));
}

Term sinh_of(const Term& z) {
  const Term x = z.real(), y = z.imag();
  return joined(of("sinh", x) * of(Op::cos, y), scaled(of("cosh", x), of(Op::sin, y)));
}

Term cosh_of(const Term& z) {
  const Term x = z.real(), y = z.imag();
  return joined(of("cosh", x) * of(Op::cos, y), scaled(of("sinh", x), of(Op::sin, y)));
}

/// Both parts have the divisor `sinh^2 x + cos^2 y`, in which nothing cancels.
Term tanh_of(const Term& z) {
  const Term x = z.real(), y = z.imag(), size = of(Op::abs, x), sinh = of("sinh", x), cos = of(Op::cos, y);
  const Term divisor = sinh * sinh + cos * cos, turn = of(Op::sin, y) * cos;
  return choice(size > 20, joined(of("copysign", x.number(1), x), turn * of(Op::exp, size * -2) * 4),
                joined(sinh * of("cosh", x) / divisor, turn / divisor));
}

// The inverse functions are products of two roots, after Kahan, which puts each cut where it belongs.
Term asin_of(const Term& z) {
  const Term a = of(Op::sqrt, 1 - z), b = of(Op::sqrt, z + 1);
  return joined(of("atan2", z.real(), (a * b).real()), of("asinh", a.real() * b.imag() - a.imag() * b.real()));
}

Term acos_of(const Term& z) {
  const Term a = of(Op::sqrt, 1 - z), b = of(Op::sqrt, z + 1);
  return joined(of("atan2", a.real(), b.real()) * 2, of("asinh", b.real() * a.imag() - b.imag() * a.real()));
}

Term acosh_of(const Term& z) {
  const Term a = of(Op::sqrt, z + -1), b = of(Op::sqrt, z + 1);
  return joined(of("asinh", a.real() * b.real() + a.imag() * b.imag()), of("atan2", a.imag(), b.real()) * 2);
}

Term atanh_of(const Term& z) { return (of(Op::log1p, z) - of(Op::log1p, -z)) * 0.5; }

Term asin_derivative(const Term& z) { return inverse(of(Op::sqrt, 1 - z) * of(Op::sqrt, z + 1)); }
Term atanh_derivative(const Term& z) { return inverse((1 - z) * (z + 1)); }
Term tanh_derivative(const Term& z) {
  // With `e = exp(-2z)` on the right half, nothing overflows or cancels.
  const Term e = of(Op::exp, choice(z.real() < 0, z, -z) * 2);
  return e * 4 / ((e + 1) * (e + 1));
}

using Formula = Term (*)(const Term&);

template <Formula kValue>
Operand decomposition(std::span<const Operand> operands) {
  return kValue({operands[0]}).value;
}

template <Formula kDerivative>
void holomorphic_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, conjugate(kDerivative({s.operand(0)}).value)); });
}

template <Formula kDerivative>
std::vector<Operand> holomorphic_jvp(const JvpContext& c) {
  return {times(c.tangents[0], kDerivative({c.operands[0]}).value)};
}

template <std::size_t kOperands>
ir::Type infer_function(const ir::Use& use) {
  const ir::Type result = kernels::infer_elementwise<kOperands, ir::kFloats>(use);
  use.require(is_complex(result.dtype), "complex numbers");
  return result;
}

template <Formula kValue>
constexpr ir::OpDef function(ir::OpDef record) {
  record = kernels::composite<1, ir::kFloats, decomposition<kValue>>(record);
  record.takes_complex = true;
  record.type_rule = infer_function<1>;
  return record;
}

template <Formula kValue, Formula kDerivative>
constexpr ir::OpDef holomorphic(std::string_view name) {
  return function<kValue>(
      {.name = name, .vjp = {ir::Reads::operands, holomorphic_vjp<kDerivative>}, .jvp = holomorphic_jvp<kDerivative>});
}

void abs_vjp(VjpContext& s, Operand g) {
  s.add(0, [&] { return times(g, direction_of(s.operand(0))); });
}

std::vector<Operand> abs_jvp(const JvpContext& c) {
  return {real_part(times(c.tangents[0], conjugate(direction_of(c.operands[0]))))};
}

constexpr ir::OpDef modulus() {
  ir::OpDef record = function<abs_of>({.name = "complex_abs", .vjp = {ir::Reads::operands, abs_vjp}, .jvp = abs_jvp});
  record.type_rule = [](const ir::Use& use) {
    const ir::Type z = infer_function<1>(use);
    return ir::Type{detail::real_dtype(z.dtype), z.shape};
  };
  return record;
}

/// As of real numbers, a few exponents give exact results.
Operand power(std::span<const Operand> operands) {
  const Term base{operands[0]}, exponent{operands[1]};
  const auto exact = [&](double value) {
    if (value == 0) return Term{select(constant(true, boolean), like(base.value, 1), base.value)};
    if (value == 0.5) return of(Op::sqrt, base);
    if (value == -1) return inverse(base);
    return value == 1 ? base : value == 2 ? base * base : base * base * base;
  };
  std::vector<std::pair<Term, double>> candidates;
  for (const double value : {0.0, 0.5, -1.0, 1.0, 2.0, 3.0}) {
    const Term matches = equals(exponent, value);
    if (!is_known(matches.value) || rank(matches.value) > 0) {
      candidates.emplace_back(matches, value);
    } else if (surely(matches.value)) {
      return exact(value).value;
    }
  }
  Term result = of(Op::exp, exponent * of(Op::log, base));
  for (const auto& [matches, value] : candidates) result = choice(matches, exact(value), result);
  return result.value;
}

/// By the base or by the exponent. `z^0` and `0^w` are constant.
Operand power_derivative(std::size_t position, const Term& base, const Term& exponent) {
  if (position == 0) return times(exponent.value, of(Op::power, base, exponent + -1).value);
  return times(of(Op::power, base, exponent).value, harmless(of(Op::log, base).value, is_zero(base.value)));
}

void power_vjp(VjpContext& s, Operand g) {
  for (const std::size_t position : {0, 1}) {
    s.add(position, [&] { return times(g, conjugate(power_derivative(position, {s.operand(0)}, {s.operand(1)}))); });
  }
}

std::vector<Operand> power_jvp(const JvpContext& c) {
  Operand total;
  for (const std::size_t position : {0, 1}) {
    if (is_absent(c.tangents[position])) continue;
    total = sum_of(total, times(c.tangents[position], power_derivative(position, {c.operands[0]}, {c.operands[1]})));
  }
  return {total};
}

constexpr ir::OpDef power_record() {
  ir::OpDef record = kernels::composite<2, ir::kFloats, power>(
      {.name = "complex_power", .takes_complex = true, .vjp = {ir::Reads::operands, power_vjp}, .jvp = power_jvp});
  record.type_rule = infer_function<2>;
  return record;
}

/// A derivative may not call the formulas above, whose C functions have none. It calls their records.
Term by_record(const char* name, const Term& z) { return of(ir::op_named(name), z); }

Term exp_derivative(const Term& z) { return of(Op::exp, z); }
Term sqrt_derivative(const Term& z) { return inverse(of(Op::sqrt, z) * 2); }
Term log1p_derivative(const Term& z) { return inverse(z + 1); }
Term log2_of(const Term& z) { return log_of(z) * std::numbers::log2e; }
Term log2_derivative(const Term& z) { return inverse(z) * std::numbers::log2e; }
Term log10_of(const Term& z) { return log_of(z) * std::numbers::log10e; }
Term log10_derivative(const Term& z) { return inverse(z) * std::numbers::log10e; }
Term sinh_derivative(const Term& z) { return by_record("complex_cosh", z); }
Term cosh_derivative(const Term& z) { return by_record("complex_sinh", z); }
Term cos_of(const Term& z) { return cosh_of(times_i(z)); }
Term cos_derivative(const Term& z) { return -of(Op::sin, z); }
Term acos_derivative(const Term& z) { return -asin_derivative(z); }
Term acosh_derivative(const Term& z) { return inverse(of(Op::sqrt, z + -1) * of(Op::sqrt, z + 1)); }

template <Formula kValue>
Term rotated_value(const Term& z) {
  return over_i(kValue(times_i(z)));
}

template <Formula kDerivative>
Term rotated_derivative(const Term& z) {
  return kDerivative(times_i(z));
}

/// The function `f(iz) / i`, as `sin` is of `sinh`.
template <Formula kValue, Formula kDerivative>
constexpr ir::OpDef rotated(std::string_view name) {
  return holomorphic<rotated_value<kValue>, rotated_derivative<kDerivative>>(name);
}

const ir::OpFamily kComplexFunctions{
    modulus(),
    power_record(),
    holomorphic<sqrt_of, sqrt_derivative>("complex_sqrt"),
    holomorphic<exp_of, exp_derivative>("complex_exp"),
    holomorphic<expm1_of, exp_derivative>("complex_expm1"),
    holomorphic<log_of, inverse>("complex_log"),
    holomorphic<log1p_of, log1p_derivative>("complex_log1p"),
    holomorphic<log2_of, log2_derivative>("complex_log2"),
    holomorphic<log10_of, log10_derivative>("complex_log10"),
    holomorphic<sinh_of, sinh_derivative>("complex_sinh"),
    holomorphic<cosh_of, cosh_derivative>("complex_cosh"),
    holomorphic<tanh_of, tanh_derivative>("complex_tanh"),
    rotated<sinh_of, sinh_derivative>("complex_sin"),
    holomorphic<cos_of, cos_derivative>("complex_cos"),
    rotated<tanh_of, tanh_derivative>("complex_tan"),
    holomorphic<asin_of, asin_derivative>("complex_asin"),
    holomorphic<acos_of, acos_derivative>("complex_acos"),
    rotated<atanh_of, atanh_derivative>("complex_atan"),
    rotated<asin_of, asin_derivative>("complex_asinh"),
    holomorphic<acosh_of, acosh_derivative>("complex_acosh"),
    holomorphic<atanh_of, atanh_derivative>("complex_atanh"),
};

}  // namespace
}  // namespace graph::autodiff
