// Staged forms of <cmath>, <cstdlib> and <numeric>. `rewrite_rules/analysis/staged_functions.cpp` says which call
// becomes which.
#pragma once

#include <limits>

#include "graph/staging/bits.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/number.hpp"

namespace graph::staging {

template <class T>
Number<T> math(const char* function, const Number<T>& x) {
  return Number<T>(compute(function, x.scalar(), nullptr));
}

template <class T>
Number<T> math(const char* function, const Number<T>& a, const Number<T>& b) {
  return Number<T>(compute(function, a.scalar(), &b.scalar()));
}

template <class T>
Number<T> abs(const Number<T>& x) {
  return Number<T>(compute(Operator::abs, x.scalar()));
}

template <class T>
Number<bool> isnan(const Number<T>& x) {
  return x != x;  // NOLINT(misc-redundant-expression): only NaN differs from itself.
}

template <class T>
Number<bool> isinf(const Number<T>& x) {
  return abs(x) == std::numeric_limits<T>::infinity();
}

template <class T>
Number<bool> isfinite(const Number<T>& x) {
  return abs(x) < std::numeric_limits<T>::infinity();
}

template <class T>
Number<bool> isnormal(const Number<T>& x) {
  return isfinite(x) & (abs(x) >= std::numeric_limits<T>::min());
}

template <class T>
Number<bool> signbit(const Number<T>& x) {
  return math("copysign", Number<T>(1), x) < T{0};
}

template <class T>
Number<bool> isless(const Number<T>& a, const Number<T>& b) {
  return a < b;
}

template <class T>
Number<bool> islessequal(const Number<T>& a, const Number<T>& b) {
  return a <= b;
}

template <class T>
Number<bool> isgreater(const Number<T>& a, const Number<T>& b) {
  return a > b;
}

template <class T>
Number<bool> isgreaterequal(const Number<T>& a, const Number<T>& b) {
  return a >= b;
}

template <class T>
Number<bool> islessgreater(const Number<T>& a, const Number<T>& b) {
  return (a < b) | (a > b);
}

template <class T>
Number<bool> isunordered(const Number<T>& a, const Number<T>& b) {
  return isnan(a) | isnan(b);
}

/// The values of <cmath>'s macros. The runtime has them, since that header would slow every compilation.
struct MathCodes {
  int nan, infinite, zero, subnormal, normal, ilogb_of_nan, ilogb_of_zero;
};
extern const MathCodes kMathCodes;

template <class T>
Number<int> fpclassify(const Number<T>& x) {
  const Number<bool> is_subnormal = (x != T{0}) & (abs(x) < std::numeric_limits<T>::min());
  return cast<int>(isnan(x)) * kMathCodes.nan + cast<int>(isinf(x)) * kMathCodes.infinite +
         cast<int>(x == T{0}) * kMathCodes.zero + cast<int>(is_subnormal) * kMathCodes.subnormal +
         cast<int>(isnormal(x)) * kMathCodes.normal;
}

template <class T>
Number<int> ilogb(const Number<T>& x) {
  // The conversion saturates, which is right for infinity.
  return cast<int>(isnan(x)) * kMathCodes.ilogb_of_nan + cast<int>(x == T{0}) * kMathCodes.ilogb_of_zero +
         cast<int>(abs(x) > T{0}) * cast<int>(math("logb", x));
}

template <class T>
Number<T> exp10(const Number<T>& x) {
  return math("exp10", x);
}

/// Without overflow. Between integers it rounds towards `a`.
template <class T>
Number<T> midpoint(const Number<T>& a, const Number<T>& b) {
  if constexpr (std::is_floating_point_v<T>) {
    return choose<T>(isfinite(a + b), [&] { return (a + b) / T{2}; }, [&] { return a / T{2} + b / T{2}; });
  } else {
    const Word sign = 1 - 2 * word(cmp_greater(a, b));
    return cast<T>(word(a) + sign * ((sign * (word(b) - word(a))) >> 1));
  }
}

template <class T>
Number<T> hypot(const Number<T>& a, const Number<T>& b) {
  return math("hypot", a, b);
}

Scalar fused_multiply_add(const Scalar& a, const Scalar& b, const Scalar& c);
Scalar select_scalar(const Scalar& condition, const Scalar& a, const Scalar& b);

/// `condition ? a : b` without a branch, so that a condition on an argument costs no trace.
template <class T>
Number<T> branchless(const Number<bool>& condition, const Number<T>& a, const Number<T>& b) {
  return Number<T>(select_scalar(condition.scalar(), a.scalar(), b.scalar()));
}

template <class T>
Number<T> fma(const Number<T>& a, const Number<T>& b, const Number<T>& c) {
  return Number<T>(fused_multiply_add(a.scalar(), b.scalar(), c.scalar()));
}

/// Scaled by the largest operand, which rounds as the standard library does.
template <class T>
Number<T> hypot(const Number<T>& a, const Number<T>& b, const Number<T>& c) {
  const auto larger = [](const Number<T>& x, const Number<T>& y) { return branchless(x < y, y, x); };
  const Number<T> scale = larger(larger(abs(a), abs(b)), abs(c));
  const auto term = [&](const Number<T>& x) { return x / scale * (x / scale); };
  return branchless(scale == T{0}, scale, scale * math("sqrt", term(a) + term(b) + term(c)));
}

/// The standard asks for exact ends and for a result that never steps back across `b`.
template <class T>
Number<T> lerp(const Number<T>& a, const Number<T>& b, const Number<T>& t) {
  const Number<bool> spans_zero = ((a <= T{0}) & (b >= T{0})) | ((a >= T{0}) & (b <= T{0}));
  const Number<T> x = a + t * (b - a);
  const Number<bool> is_on_its_side = (t != T{1}) & branchless((t > T{1}) == (b > a), x > b, x < b);
  return branchless(spans_zero, t * b + (Number<T>(1) - t) * a, branchless(is_on_its_side, x, b));
}

/// In three steps, since the power of two alone may be out of range where the result is not. The last is the longest,
/// so that no earlier one rounds a result that is not zero.
template <class T, class Integer>
Number<T> ldexp(const Number<T>& x, const Number<Integer>& exponent) {
  const Number<T> limit = T{std::numeric_limits<T>::max_exponent - 2}, total = cast<T>(exponent);
  const auto step = [&](const Number<T>& wanted) { return math("fmax", math("fmin", wanted, limit), -limit); };
  const Number<T> last = step(total), second = step(total - last), first = step(total - last - second);
  return x * math("exp2", first) * math("exp2", second) * math("exp2", last);
}

}  // namespace graph::staging
