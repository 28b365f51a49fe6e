// Complex products and quotients that keep infinities, as Annex G of C11 asks. These are otherwise in the compiler's
// library, which an object may not need.
#pragma once

#include "aot/freestanding/base.h"

namespace graphlift::freestanding {

/// 1 for an infinity and 0 for anything else, with its sign.
template <class T>
T direction_of(T x) {
  return __builtin_elementwise_copysign(static_cast<T>(__builtin_isinf(x) ? 1 : 0), x);
}

template <class T>
T zero_for_nan(T x) {
  return __builtin_isnan(x) ? __builtin_elementwise_copysign(T{0}, x) : x;
}

template <class T>
auto complex_product(T a, T b, T c, T d) {
  const T real = a * c - b * d, imag = a * d + b * c, infinity = __builtin_inff();
  const bool left = __builtin_isinf(a) || __builtin_isinf(b), right = __builtin_isinf(c) || __builtin_isinf(d);
  const bool overflows =
      __builtin_isinf(a * c) || __builtin_isinf(b * d) || __builtin_isinf(a * d) || __builtin_isinf(b * c);
  if (!__builtin_isnan(real) || !__builtin_isnan(imag) || !(left || right || overflows))
    return __builtin_complex(real, imag);
  const auto mended = [](T x, bool is_infinite) { return is_infinite ? direction_of(x) : zero_for_nan(x); };
  const T p = mended(a, left), q = mended(b, left), r = mended(c, right), s = mended(d, right);
  return __builtin_complex(infinity * (p * r - q * s), infinity * (p * s + q * r));
}

inline auto complex_quotient(double a, double b, double c, double d) {
  const auto exponent_of = [](double x, double y) {
    int exponent = 0;
    const double larger = __builtin_fmax(magnitude(x), magnitude(y));
    if (__builtin_isfinite(larger)) __builtin_frexp(larger, &exponent);
    return exponent;
  };
  const int above = exponent_of(a, b), below = exponent_of(c, d);
  const double p = __builtin_ldexp(a, -above), q = __builtin_ldexp(b, -above);
  const double r = __builtin_ldexp(c, -below), s = __builtin_ldexp(d, -below), norm = r * r + s * s;
  const double real = __builtin_ldexp((p * r + q * s) / norm, above - below);
  const double imag = __builtin_ldexp((q * r - p * s) / norm, above - below), infinity = __builtin_inf();
  if (!__builtin_isnan(real) || !__builtin_isnan(imag)) return __builtin_complex(real, imag);
  if (c == 0 && d == 0)
    return __builtin_complex(__builtin_copysign(infinity, c) * a, __builtin_copysign(infinity, c) * b);
  if ((__builtin_isinf(a) || __builtin_isinf(b)) && __builtin_isfinite(c) && __builtin_isfinite(d)) {
    return __builtin_complex(infinity * (direction_of(a) * c + direction_of(b) * d),
                             infinity * (direction_of(b) * c - direction_of(a) * d));
  }
  if ((__builtin_isinf(c) || __builtin_isinf(d)) && __builtin_isfinite(a) && __builtin_isfinite(b)) {
    return __builtin_complex(0.0 * (a * direction_of(c) + b * direction_of(d)),
                             0.0 * (b * direction_of(c) - a * direction_of(d)));
  }
  return __builtin_complex(real, imag);
}

// NOLINTBEGIN(misc-definitions-in-headers, readability-identifier-naming): the compiler's names.
extern "C" {
_Complex float __mulsc3(float a, float b, float c, float d) { return complex_product(a, b, c, d); }
_Complex double __muldc3(double a, double b, double c, double d) { return complex_product(a, b, c, d); }
_Complex float __divsc3(float a, float b, float c, float d) { return complex_quotient(a, b, c, d); }
_Complex double __divdc3(double a, double b, double c, double d) { return complex_quotient(a, b, c, d); }
}
// NOLINTEND(misc-definitions-in-headers, readability-identifier-naming)

}  // namespace graphlift::freestanding
