// Staged forms of <cmath> and <cstdlib>. `rewrite_rules/rules/math_forms.cpp` says which call becomes which.
#pragma once

#include <limits>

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
Number<T> fma(const Number<T>& a, const Number<T>& b, const Number<T>& c) {
  return a * b + c;
}

template <class T>
Number<T> hypot(const Number<T>& a, const Number<T>& b, const Number<T>& c) {
  return math("hypot", math("hypot", a, b), c);
}

template <class T>
Number<T> lerp(const Number<T>& a, const Number<T>& b, const Number<T>& t) {
  return choose<T>(t == T{1}, [&] { return b; }, [&] { return a + t * (b - a); });
}

/// In three steps, since the power of two alone may be out of range where the result is not.
template <class T>
Number<T> ldexp(const Number<T>& x, const Number<int>& exponent) {
  const Number<T> limit = T{3} * (std::numeric_limits<T>::max_exponent - 2);
  const Number<T> total = math("fmax", math("fmin", cast<T>(exponent), limit), -limit);
  const Number<T> third = math("trunc", total / T{3});
  return x * math("exp2", third) * math("exp2", third) * math("exp2", total - third - third);
}

}  // namespace graph::staging
