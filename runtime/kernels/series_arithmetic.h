#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace graph::kernels {

/// What eager kernels give `Series` to compute with.
template <class T, bool kFuses>
struct Computation {
  using Real = T;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  static T real(double value) { return static_cast<T>(value); }
  static Bits bits(unsigned value) { return value; }
  static Bits bits_of(T x) { return std::bit_cast<Bits>(x); }
  static T real_of(Bits x) { return std::bit_cast<T>(x); }
  static T choose(bool first, T a, T b) { return first ? a : b; }
  static T multiply_add(T a, T b, T c) { return kFuses ? std::fma(a, b, c) : a * b + c; }
  static T magnitude(T x) { return std::fabs(x); }
  static T floor(T x) { return std::floor(x); }
  static T with_sign_of(T size, T sign) { return std::copysign(size, sign); }
};

}  // namespace graph::kernels
