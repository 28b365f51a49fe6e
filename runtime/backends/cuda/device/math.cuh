// Math functions that replace CUDA's. Those may miss an exact result by a unit of the last place, so that
// `int(log2(8.))` is 2. These work in double-double arithmetic and round once, so a result that the dtype can hold is
// exact. CUDA's still give the values for zero, infinity, NaN and results out of range.
#pragma once

namespace graph::kernels {

/// An unevaluated sum, whose `low` is at most half a unit of the last place of `high`.
struct DoubleDouble {
  double high, low = 0;
};

inline constexpr double kLargestDouble = 0x1.fffffffffffffp1023;

inline DoubleDouble ln_2() { return {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}; }
inline DoubleDouble ln_10() { return {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}; }

inline DoubleDouble normalised(double large, double small) {
  const double sum = large + small;
  return {sum, small - (sum - large)};
}

inline DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const double sum = a.high + b.high, from_b = sum - a.high;
  return normalised(sum, ((a.high - (sum - from_b)) + (b.high - from_b)) + (a.low + b.low));
}

inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = a.high * b.high;
  return normalised(product, ::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
}

inline DoubleDouble operator/(DoubleDouble a, DoubleDouble b) {
  const double quotient = a.high / b.high;
  return normalised(quotient, (a + b * DoubleDouble{-quotient}).high / b.high);
}

inline bool is_positive_and_finite(double x) { return x > 0 && x <= kLargestDouble; }

/// Of a positive, finite `x`. With `x = 2^n m` and `s = (m - 1) / (m + 1)`, `log m = 2 (s + s^3 / 3 + s^5 / 5 + ...)`.
__noinline__ inline DoubleDouble wide_log(double x) {
  int n = 0;
  double m = ::frexp(x, &n);
  if (m < 0.7071) {
    m *= 2;
    --n;
  }
  const DoubleDouble s = DoubleDouble{m - 1} / (DoubleDouble{m} + DoubleDouble{1}), square = s * s;
  DoubleDouble series{0};
#pragma unroll
  for (int odd = 31; odd > 9; odd -= 2) series.high = ::fma(series.high, square.high, 2.0 / odd);
#pragma unroll
  for (int odd = 9; odd > 0; odd -= 2) series = series * square + DoubleDouble{2} / DoubleDouble{1.0 * odd};
  return ln_2() * DoubleDouble{1.0 * n} + s * series;
}

/// With `x = n ln 2 + r`, `exp x = 2^n (1 + r (1 + r / 2 (1 + r / 3 ...)))`.
__noinline__ inline double rounded_exp(DoubleDouble x) {
  if (!(::fabs(x.high) < 1000)) return ::exp(x.high);
  const double n = ::rint(x.high / ln_2().high);
  const DoubleDouble r = x + ln_2() * DoubleDouble{-n};
  DoubleDouble series{1};
#pragma unroll
  for (int k = 18; k > 6; --k) series.high = ::fma(series.high, r.high * (1.0 / k), 1.0);
#pragma unroll
  for (int k = 6; k > 0; --k) series = series * r * (DoubleDouble{1} / DoubleDouble{1.0 * k}) + DoubleDouble{1};
  return ::ldexp(series.high, static_cast<int>(n));
}

/// `exp(log_of_base * exponent)`. An infinite product would leave NaN in its low part.
inline double rounded_power(DoubleDouble log_of_base, double exponent) {
  const double rough = log_of_base.high * exponent;
  return rounded_exp(::fabs(rough) < 1000 ? log_of_base * DoubleDouble{exponent} : DoubleDouble{rough});
}

inline double exp(double x) { return rounded_exp({x}); }
inline double exp2(double x) { return rounded_power(ln_2(), x); }
inline double exp10(double x) { return rounded_power(ln_10(), x); }
inline double log(double x) { return is_positive_and_finite(x) ? wide_log(x).high : ::log(x); }
inline double log2(double x) { return is_positive_and_finite(x) ? (wide_log(x) / ln_2()).high : ::log(x); }
inline double log10(double x) { return is_positive_and_finite(x) ? (wide_log(x) / ln_10()).high : ::log(x); }

inline double cbrt(double x) {
  return is_positive_and_finite(::fabs(x)) ? ::copysign(rounded_exp(wide_log(::fabs(x)) / DoubleDouble{3}), x) : x;
}

inline double pow(double base, double exponent) {
  const bool is_real = base > 0 || exponent == ::rint(exponent);
  if (!is_positive_and_finite(::fabs(base)) || !(::fabs(exponent) <= kLargestDouble) || !is_real) {
    return ::pow(base, exponent);
  }
  const double size = rounded_power(wide_log(::fabs(base)), exponent);
  return base < 0 && exponent / 2 != ::rint(exponent / 2) ? -size : size;
}

/// One step of Newton's method, scaled so that the squares are in range.
inline double hypot(double a, double b) {
  const double rough = ::hypot(a, b);
  if (!is_positive_and_finite(rough)) return rough;
  int n = 0;
  const double root = ::frexp(rough, &n), x = ::ldexp(a, -n), y = ::ldexp(b, -n);
  const auto product = [](double p, double q) { return DoubleDouble{p} * DoubleDouble{q}; };
  return ::ldexp(root + (product(x, x) + product(y, y) + product(root, -root)).high / (2 * root), n);
}

/// A factorial is a product.
inline double tgamma(double x) {
  if (!(x >= 1 && x <= 171 && x == ::rint(x))) return ::tgamma(x);
  DoubleDouble product{1};
  for (double factor = 2; factor < x; ++factor) product = product * DoubleDouble{factor};
  return product.high;
}

/// `(a + bi) (c + di)` as C defines it: where the formula gives only NaN, an infinite factor still gives an infinity.
template <class T>
inline T complex_product_part(bool is_imaginary, T a, T b, T c, T d) {
  const T real = a * c - b * d, imag = a * d + b * c;
  if (real == real || imag == imag) return is_imaginary ? imag : real;
  const auto is_infinite = [](T x) { return ::fabs(double{x}) > kLargestDouble; };
  const bool left = is_infinite(a) || is_infinite(b), right = is_infinite(c) || is_infinite(d);
  const bool overflows = is_infinite(a * c) || is_infinite(b * d) || is_infinite(a * d) || is_infinite(b * c);
  if (!left && !right && !overflows) return is_imaginary ? imag : real;
  // An infinite factor keeps only its direction, and NaN counts as zero.
  const auto tamed = [&](T x, bool of_infinite) {
    return of_infinite || x != x ? static_cast<T>(::copysign(is_infinite(x) ? 1.0 : 0.0, double{x})) : x;
  };
  a = tamed(a, left), b = tamed(b, left), c = tamed(c, right), d = tamed(d, right);
  return static_cast<T>(::ldexp(1.0, 2000)) * (is_imaginary ? a * d + b * c : a * c - b * d);
}

template <class T>
inline T cmul_real(T a, T b, T c, T d) {
  return complex_product_part(false, a, b, c, d);
}

template <class T>
inline T cmul_imag(T a, T b, T c, T d) {
  return complex_product_part(true, a, b, c, d);
}

// An `f64` result is so much closer than an `f32` can tell that CUDA's will do.
inline float exp(float x) { return static_cast<float>(::exp(double{x})); }
inline float exp2(float x) { return static_cast<float>(::exp2(double{x})); }
inline float exp10(float x) { return static_cast<float>(::exp10(double{x})); }
inline float log(float x) { return static_cast<float>(::log(double{x})); }
inline float log2(float x) { return static_cast<float>(::log2(double{x})); }
inline float log10(float x) { return static_cast<float>(::log10(double{x})); }
inline float cbrt(float x) { return static_cast<float>(::cbrt(double{x})); }
inline float pow(float base, float exponent) { return static_cast<float>(::pow(double{base}, double{exponent})); }
inline float hypot(float a, float b) { return static_cast<float>(::hypot(double{a}, double{b})); }
inline float tgamma(float x) { return static_cast<float>(::tgamma(double{x})); }

}  // namespace graph::kernels
