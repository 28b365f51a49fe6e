// Elementwise arithmetic on two operands.
#include <array>
#include <cmath>

#include "ops/kernels/elementwise.h"
#include "ops/kernels/scalar.h"

namespace graph::kernels {
namespace {

template <class T>
bool is_minus_one(T x) {
  return std::is_signed_v<T> && x == static_cast<T>(-1);
}

struct Subtract {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
  }
};

struct Divide {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      if (b == 0) return 0;
      if (is_minus_one(b)) return Negate{}(a);
    }
    return static_cast<T>(a / b);
  }
};

struct Remainder {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (std::is_integral_v<T>) {
      return b == 0 || is_minus_one(b) ? T{0} : static_cast<T>(a % b);
    } else {
      return std::fmod(a, b);
    }
  }
};

struct Power {
  template <class T>
  T operator()(T base, T exponent) const {
    if constexpr (std::is_integral_v<T>) {
      if constexpr (std::is_signed_v<T>) {
        if (exponent < 0 && base != 1 && base != -1) return 0;
      }
      // For the bases 1 and -1 only the exponent's lowest bit counts, so a negative one works too.
      T result = 1;
      for (auto bits = static_cast<Wrapping<T>>(exponent); bits != 0; bits /= 2) {
        if (bits % 2 != 0) result = Multiply{}(result, base);
        base = Multiply{}(base, base);
      }
      return result;
    } else {
      return std::pow(base, exponent);
    }
  }
};

constexpr std::array kPrimitives{
    binary<Op::add, kNumbers>("add", Add{}),
    binary<Op::subtract, kNumbers>("subtract", Subtract{}),
    binary<Op::multiply, kNumbers>("multiply", Multiply{}),
    binary<Op::divide, kNumbers>("divide", Divide{}),
    binary<Op::remainder, kNumbers>("remainder", Remainder{}),
    binary<Op::power, kNumbers>("power", Power{}),
    binary<Op::minimum, kAnyDType>("minimum", Minimum{}),
    binary<Op::maximum, kAnyDType>("maximum", Maximum{}),
};

}  // namespace

std::span<const Primitive> arithmetic_primitives() { return kPrimitives; }

}  // namespace graph::kernels
