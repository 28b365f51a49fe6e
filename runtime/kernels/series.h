// Transcendental functions of `f32` and `f64` in straight-line code, for tensors large enough to vectorise. They keep
// NaN, infinities, denormals, signed zeros, overflow and underflow as the C library has them.
//
// Each is written once, over some `Arithmetic`: eager kernels compute with it, and the JIT emits code. Its `Real` has
// the four operations and comparisons, and its `Bits`, an unsigned integer as wide, has `+ - & ^ << >>`.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <numbers>
#include <utility>

#include "ir/registry.h"
#include "kernels/vectors.h"

namespace graph::kernels {

/// Tensors of up to this many elements use the C library, as numbers do.
inline constexpr std::int64_t kMostExactElements = 8;

constexpr bool is_periodic(ir::Op op) { return op == ir::Op::sin || op == ir::Op::cos; }

/// In a constant that has parts, all but the last have so few bits that a whole number in range times them is exact.
/// A series ends where its next term is below the rounding error.
template <class T>
struct Format;

template <>
struct Format<float> {
  static constexpr int kMantissaBits = 23, kBias = 127;
  static constexpr std::array kLn2{0x1.62e4p-1, 0x1.7f7d1cf79abcap-20};
  static constexpr std::array kHalfPi{0x1.92p+0, 0x1.fb4p-12, 0x1.444p-24, 0x1.68c234p-39};
  /// Outside these, `exp` is 0 or infinite, `tanh` and `erf` round to 1, and an angle is left to the C library.
  static constexpr double kExpLow = -104, kExpHigh = 89, kTanhHigh = 10, kErfHigh = 4, kMostAngle = 4096;
  static constexpr int kExpTerms = 8, kLogTerms = 4, kSineTerms = 5, kErfTerms = 10;
  /// A Chebyshev fit of `exp(x^2) erfc(x)` from 1 to `kErfHigh`, in powers of `(x - 2) / (x + 2)`.
  static constexpr std::array kErfTail{0.255395676,   -0.42718599,   0.241658202,    -0.0789683061,
                                       0.00373237176, 0.00681114013, -0.000837975439};
};

template <>
struct Format<double> {
  static constexpr int kMantissaBits = 52, kBias = 1023;
  static constexpr std::array kLn2{0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
  static constexpr std::array kHalfPi{0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104};
  static constexpr double kExpLow = -746, kExpHigh = 710, kTanhHigh = 20, kErfHigh = 6, kMostAngle = 1 << 20;
  static constexpr int kExpTerms = 14, kLogTerms = 10, kSineTerms = 8, kErfTerms = 18;
  static constexpr std::array kErfTail{
      0.2553956763105057,      -0.4271858474139585,    0.24165819424248763,    -0.07897858101571269,
      0.0037328924016564484,   0.006997461739200575,   -0.0008471431229415333, -0.0009819771114740715,
      4.355265359817883e-05,   0.00017436477257256738, 2.7560352756678313e-05, -2.7640727821912852e-05,
      -1.4166339069117108e-05, 1.859427387429402e-06,  4.146302183268488e-06,  -2.22812957637235e-07};
};

constexpr double factorial(int n) {
  double product = 1;
  for (int factor = 2; factor <= n; ++factor) product *= factor;
  return product;
}

template <int kCount, class Term>
constexpr std::array<double, kCount> terms(Term term) {
  std::array<double, kCount> all{};
  for (int i = 0; i < kCount; ++i) all[i] = term(i);
  return all;
}

template <class T, class Arithmetic>
class Series : Format<T> {
 public:
  using Real = typename Arithmetic::Real;

  explicit Series(Arithmetic arithmetic) : m_(arithmetic) {}

  /// For `sin` and `cos` it is right only up to `kMostAngle`.
  GRAPH_IN_LOOP Real of(ir::Op op, Real x) const {
    if (op == ir::Op::exp) return exp(x);
    if (op == ir::Op::log) return log(x);
    if (op == ir::Op::log1p) return log1p(x);
    if (op == ir::Op::tanh) return tanh(x);
    return op == ir::Op::erf ? erf(x) : sine(x, op == ir::Op::cos ? 1 : 0);
  }

  /// `x^y` for finite `double`s, as accurately as a dtype needs. It relies on a fused multiply-add.
  GRAPH_IN_LOOP Real power(Real x, Real y, DType dtype) const {
    const Real size = m_.magnitude(x), zero = real(0), half = y * real(0.5);
    const Real of_zero = m_.choose(y == zero, real(1), m_.choose(y < zero, real(kInfinity), zero));
    const Real positive = m_.choose(size == zero, of_zero, dtype == f32 ? exp(y * log(size)) : positive_power(size, y));
    const Real if_whole = m_.choose(m_.floor(half) == half, positive, m_.with_sign_of(positive, x));
    return m_.choose(m_.floor(y) == y, if_whole,
                     m_.choose(x < zero, real(std::numeric_limits<double>::quiet_NaN()), positive));
  }

 private:
  using Bits = typename Arithmetic::Bits;
  using F = Format<T>;
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  /// What a number must be added to so that its last bit is worth 1.
  static constexpr double kShifter = 1.5 * static_cast<double>(std::uint64_t{1} << F::kMantissaBits);

  static constexpr auto kExp = terms<F::kExpTerms>([](int i) { return 1 / factorial(i); });
  static constexpr auto kExpFromSquare = terms<F::kExpTerms - 2>([](int i) { return 1 / factorial(i + 2); });
  static constexpr auto kAtanh = terms<F::kLogTerms>([](int i) { return 2.0 / (2 * i + 3); });
  static constexpr auto kSine =
      terms<F::kSineTerms>([](int i) { return (i % 2 == 0 ? -1 : 1) / factorial(2 * i + 3); });
  static constexpr auto kCosine =
      terms<F::kSineTerms>([](int i) { return (i % 2 == 0 ? -1 : 1) / factorial(2 * i + 2); });
  /// Of `erf(x) / x - 1`, in powers of `x^2`.
  static constexpr auto kErf = terms<F::kErfTerms + 1>([](int i) {
    return i == 0 ? 0.1283791670955125739
                  : (i % 2 == 0 ? 2 : -2) * std::numbers::inv_sqrtpi / (factorial(i) * (2 * i + 1));
  });

  GRAPH_IN_LOOP Real real(double value) const { return m_.real(value); }
  /// These two let NaN through.
  GRAPH_IN_LOOP Real at_least(Real x, double low) const { return m_.choose(x < real(low), real(low), x); }
  GRAPH_IN_LOOP Real at_most(Real x, double high) const { return m_.choose(real(high) < x, real(high), x); }
  GRAPH_IN_LOOP Real power_of_two(Bits biased_exponent) const {
    return m_.real_of(biased_exponent << F::kMantissaBits);
  }

  template <std::size_t kCount, std::size_t kPower = 0>
  GRAPH_IN_LOOP Real polynomial(Real x, const std::array<double, kCount>& coefficients) const {
    if constexpr (kPower + 1 == kCount) {
      return real(coefficients[kPower]);
    } else {
      return m_.multiply_add(polynomial<kCount, kPower + 1>(x, coefficients), x, real(coefficients[kPower]));
    }
  }

  /// With x = n ln 2 + rest: an integer whose low bits are n plus the offset, and the rest.
  GRAPH_IN_LOOP std::pair<Bits, Real> in_doublings(Real x, int offset) const {
    const Real shifted = m_.multiply_add(x, real(std::numbers::log2e), real(kShifter + offset));
    const Real n = shifted - real(kShifter + offset);
    return {m_.bits_of(shifted), m_.multiply_add(n, real(-F::kLn2[1]), m_.multiply_add(n, real(-F::kLn2[0]), x))};
  }

  GRAPH_IN_LOOP Real exp(Real x) const {
    // 2^n is applied in two halves, each a normal number, so that denormals and overflow come from one last rounding.
    const auto [exponent, rest] = in_doublings(at_most(at_least(x, F::kExpLow), F::kExpHigh), 2 * F::kBias);
    const Bits half = exponent >> 1;
    return polynomial(rest, kExp) * power_of_two(half) * power_of_two(exponent - half);
  }

  GRAPH_IN_LOOP Real tanh(Real x) const {
    // With e = exp(2|x|) - 1, found without cancellation, tanh |x| = e / (e + 2).
    const Real size = at_most(m_.magnitude(x), F::kTanhHigh);
    const auto [exponent, rest] = in_doublings(size + size, F::kBias);
    const Real small = m_.multiply_add(rest * rest, polynomial(rest, kExpFromSquare), rest),
               scale = power_of_two(exponent);
    const Real e = m_.multiply_add(small, scale, scale - real(1));
    return m_.with_sign_of(e / (e + real(2)), x);
  }

  /// For a positive x, the n and the m from sqrt(1/2) to sqrt(2) with x = 2^n m.
  GRAPH_IN_LOOP std::pair<Real, Real> split(Real x) const {
    constexpr int kBoost = F::kMantissaBits + 1;
    const auto is_denormal = x < real(std::numeric_limits<T>::min());
    const Bits bits = m_.bits_of(m_.choose(is_denormal, x * real(static_cast<double>(std::uint64_t{1} << kBoost)), x));
    const Bits one = m_.bits_of(real(1));
    const Bits biased = (bits - m_.bits_of(real(std::numbers::sqrt2 / 2)) + one) >> F::kMantissaBits;
    const Real offset = m_.choose(is_denormal, real(kShifter + F::kBias + kBoost), real(kShifter + F::kBias));
    return {m_.real_of(m_.bits_of(real(kShifter)) + biased) - offset,
            m_.real_of(bits - (biased << F::kMantissaBits) + one)};
  }

  /// log(x) plus a correction that is far smaller.
  GRAPH_IN_LOOP Real log(Real x, Real correction) const {
    // With x = 2^n (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh s = f - s (f - 2 s^2 / 3 - 2 s^4 / 5 - ...).
    const auto [n, mantissa] = split(x);
    const Real f = mantissa - real(1), s = f / (f + real(2)), square = s * s;
    const Real low = m_.multiply_add(n, real(F::kLn2[1]), correction);
    const Real small = m_.multiply_add(s, m_.multiply_add(polynomial(square, kAtanh), square, -f), low);
    Real result = m_.multiply_add(n, real(F::kLn2[0]), f + small);
    result = m_.choose(x < real(kInfinity), result, x);
    result = m_.choose(x < real(0), real(std::numeric_limits<double>::quiet_NaN()), result);
    return m_.choose(x == real(0), real(-kInfinity), result);
  }
  GRAPH_IN_LOOP Real log(Real x) const { return log(x, real(-0.0)); }

  GRAPH_IN_LOOP Real log1p(Real x) const {
    const Real sum = x + real(1), lost = x - (sum - real(1));
    return m_.choose(sum == real(1), x, log(sum, lost / sum));
  }

  /// The rounded sum, and what that lost. The first operand is the larger, or is zero.
  GRAPH_IN_LOOP static std::pair<Real, Real> exact_sum(Real a, Real b) {
    const Real sum = a + b;
    return {sum, (a - sum) + b};
  }

  /// The series of `log`, with its first two terms, 2 s + 2 s^3 / 3, in twice the precision.
  GRAPH_IN_LOOP std::pair<Real, Real> log_in_two_parts(Real x) const {
    constexpr double kTwoThirds = 2.0 / 3, kTwoThirdsLow = 0x1.5555555555555p-55;
    constexpr auto kTail = terms<F::kLogTerms>([](int i) { return 2.0 / (2 * i + 5); });
    const auto [n, mantissa] = split(x);
    const Real f = mantissa - real(1), divisor = mantissa + real(1), s = f / divisor;
    const Real remainder = m_.multiply_add(s, (divisor - real(1)) - mantissa, m_.multiply_add(-s, divisor, f));
    const Real twice_s_low = m_.multiply_add(-remainder, s, remainder);
    const Real square = s * s, cube = square * s, third = cube * real(kTwoThirds);
    const Real cube_low = m_.multiply_add(m_.multiply_add(s, s, -square), s, m_.multiply_add(square, s, -cube));
    Real low = m_.multiply_add(cube_low, real(kTwoThirds), m_.multiply_add(cube, real(kTwoThirds), -third));
    // The series grows by 2 (1 + s^2 + s^4 + ...) with s.
    low = m_.multiply_add(twice_s_low, m_.multiply_add(square, square, square), low + twice_s_low);
    low = m_.multiply_add(cube, m_.multiply_add(square, polynomial(square, kTail), real(kTwoThirdsLow)), low);
    const auto [series, series_low] = exact_sum(s + s, third);
    const auto [whole, whole_low] = exact_sum(n * real(F::kLn2[0]), series);
    return exact_sum(whole, m_.multiply_add(n, real(F::kLn2[1]), (whole_low + series_low) + low));
  }

  /// The logarithm is kept in two parts, since `y` magnifies its error. Only the last addition rounds much, so an exact
  /// power comes out exact.
  GRAPH_IN_LOOP Real positive_power(Real x, Real y) const {
    const auto [log_high, log_low] = log_in_two_parts(x);
    const Real product = y * log_high;
    const Real lost = m_.multiply_add(y, log_low, m_.multiply_add(y, log_high, -product));
    const Real bounded = at_most(at_least(product, F::kExpLow), F::kExpHigh);
    const Real shifter = real(kShifter + 2 * F::kBias);
    const Real shifted = m_.multiply_add(bounded, real(std::numbers::log2e), shifter), n = shifted - shifter;
    const auto [rest, rest_low] =
        exact_sum(m_.multiply_add(n, real(-F::kLn2[0]), bounded),
                  m_.multiply_add(n, real(-F::kLn2[1]), m_.choose(bounded == product, lost, real(0))));
    const auto [linear, linear_low] = exact_sum(real(1), rest);
    const Real small =
        m_.multiply_add(rest * rest, polynomial(rest, kExpFromSquare), m_.multiply_add(rest_low, linear, linear_low));
    const Bits exponent = m_.bits_of(shifted), half = exponent >> 1;
    return (linear + small) * power_of_two(half) * power_of_two(exponent - half);
  }

  /// Of x plus some quarter turns.
  GRAPH_IN_LOOP Real sine(Real x, unsigned quarter_turns) const {
    const Real shifted = m_.multiply_add(x, real(2 * std::numbers::inv_pi), real(kShifter)),
               n = shifted - real(kShifter);
    Real rest = x;
    for (const double part : F::kHalfPi) rest = m_.multiply_add(n, real(-part), rest);
    const Bits quadrant = m_.bits_of(shifted) + m_.bits(quarter_turns);
    const Real square = rest * rest;
    const Real odd = m_.multiply_add(rest * square, polynomial(square, kSine), rest);
    const Real even = m_.multiply_add(square, polynomial(square, kCosine), real(1));
    const Real size = m_.choose((quadrant & m_.bits(1)) == m_.bits(0), odd, even);
    const Real result = m_.real_of(m_.bits_of(size) ^ ((quadrant & m_.bits(2)) << static_cast<int>(8 * sizeof(T) - 2)));
    return quarter_turns == 0 ? m_.choose(x == real(0), x, result) : result;
  }

  GRAPH_IN_LOOP Real erf(Real x) const {
    const Real size = at_most(m_.magnitude(x), F::kErfHigh), square = size * size;
    const Real near = m_.multiply_add(size, polynomial(square, kErf), size);
    const Real far =
        m_.multiply_add(-exp(-square), polynomial((size - real(2)) / (size + real(2)), F::kErfTail), real(1));
    return m_.with_sign_of(m_.choose(size < real(1), near, far), x);
  }

  Arithmetic m_;
};

}  // namespace graph::kernels
