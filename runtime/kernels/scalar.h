// The meaning of each elementwise primitive on single elements. A functor is named as its op, in CamelCase.
//
// The CUDA back end compiles this same text, without its includes. So it uses no library but C's math functions.
#pragma once

#include <math.h>  // NOLINT(modernize-deprecated-headers): its overloads are global, as they are in CUDA.

namespace graph::kernels {

template <bool kFirst, class First, class Second>
struct Either {
  using Type = First;
};

template <class First, class Second>
struct Either<false, First, Second> {
  using Type = Second;
};

template <class T>
inline constexpr bool kIsBool = false;
template <>
inline constexpr bool kIsBool<bool> = true;
template <class T>
inline constexpr bool kIsFloat = !kIsBool<T> && static_cast<T>(0.5) != T{0};
template <class T>
inline constexpr bool kIsSigned = static_cast<T>(-1) < T{0};

/// The type in which arithmetic on a `T` wraps instead of overflowing.
template <class T>
using Wrapping = typename Either<kIsFloat<T> || !kIsSigned<T>, T,
                                 typename Either<sizeof(T) == sizeof(unsigned), unsigned, unsigned long>::Type>::Type;

/// The type in which many `T` are added up, so that the sum of millions stays accurate.
template <class T>
using Accumulator = typename Either<kIsFloat<T>, double, T>::Type;

/// The limits of an integer type or of `bool`.
template <class T>
inline constexpr T kMost = static_cast<T>(~0UL >> (64 - 8 * sizeof(T) + (kIsSigned<T> ? 1U : 0U)));
template <class T>
inline constexpr T kLeast = static_cast<T>(kIsSigned<T> ? -kMost<T> - 1 : 0);

template <class T>
bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <class T>
bool is_minus_one(T x) {
  return kIsSigned<T> && x == static_cast<T>(-1);
}

template <class T>
bool shifts_everything_out(T count) {
  return static_cast<Wrapping<T>>(count) >= sizeof(T) * 8;
}

/// `static_cast`, except that a float saturates in an integer, and NaN gives 0.
template <class To, class From>
To convert(From x) {
  if constexpr (kIsFloat<From> && !kIsFloat<To> && !kIsBool<To>) {
    if (is_nan(x)) return To{};
    if (x <= static_cast<From>(kLeast<To>)) return kLeast<To>;
    if (x >= static_cast<From>(kMost<To>)) return kMost<To>;
  }
  return static_cast<To>(x);
}

struct Negate {
  template <class T>
  T operator()(T x) const {
    return static_cast<T>(-static_cast<Wrapping<T>>(x));
  }
};

struct Abs {
  template <class T>
  T operator()(T x) const {
    if constexpr (kIsFloat<T>) {
      return ::fabs(x);
    } else {
      return x > 0 ? x : Negate{}(x);
    }
  }
};

struct BitNot {
  bool operator()(bool x) const { return !x; }
  template <class T>
  T operator()(T x) const {
    return static_cast<T>(~x);
  }
};

struct Floor {
  template <class T>
  T operator()(T x) const {
    return ::floor(x);
  }
};

struct Ceil {
  template <class T>
  T operator()(T x) const {
    return ::ceil(x);
  }
};

struct Round {
  template <class T>
  T operator()(T x) const {
    return ::round(x);
  }
};

struct Sqrt {
  template <class T>
  T operator()(T x) const {
    return ::sqrt(x);
  }
};

struct Exp {
  template <class T>
  T operator()(T x) const {
    return ::exp(x);
  }
};

struct Log {
  template <class T>
  T operator()(T x) const {
    return ::log(x);
  }
};

struct Log1p {
  template <class T>
  T operator()(T x) const {
    return ::log1p(x);
  }
};

struct Sin {
  template <class T>
  T operator()(T x) const {
    return ::sin(x);
  }
};

struct Cos {
  template <class T>
  T operator()(T x) const {
    return ::cos(x);
  }
};

struct Tanh {
  template <class T>
  T operator()(T x) const {
    return ::tanh(x);
  }
};

struct Erf {
  template <class T>
  T operator()(T x) const {
    return ::erf(x);
  }
};

struct Add {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
  }
};

struct Subtract {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
  }
};

struct Multiply {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
  }
};

struct Divide {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (!kIsFloat<T>) {
      if (b == 0) return 0;
      if (is_minus_one(b)) return Negate{}(a);
    }
    return static_cast<T>(a / b);
  }
};

struct Remainder {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (kIsFloat<T>) {
      return ::fmod(a, b);
    } else {
      return b == 0 || is_minus_one(b) ? T{0} : static_cast<T>(a % b);
    }
  }
};

struct Power {
  template <class T>
  T operator()(T base, T exponent) const {
    if constexpr (kIsFloat<T>) {
      // Back ends inline these for a constant exponent. The last has `pow`'s values for -0 and -infinity.
      if (exponent == 2) return base * base;
      if (exponent == 3) return base * base * base;
      if (exponent == -1) return 1 / base;
      if (exponent == T{0.5}) return (base < 0 && base == base / 2 ? -base : ::sqrt(base)) + 0;
      // Unqualified, since the CUDA back end has its own.
      return pow(base, exponent);
    } else {
      if constexpr (kIsSigned<T>) {
        if (exponent < 0 && base != 1 && base != -1) return 0;
      }
      // For the bases 1 and -1 only the exponent's lowest bit counts, so a negative one works too.
      T result = 1;
      for (auto bits = static_cast<Wrapping<T>>(exponent); bits != 0; bits /= 2) {
        if (bits % 2 != 0) result = Multiply{}(result, base);
        base = Multiply{}(base, base);
      }
      return result;
    }
  }
};

struct Minimum {
  template <class T>
  T operator()(T a, T b) const {
    return a < b || is_nan(a) ? a : b;
  }
};

struct Maximum {
  template <class T>
  T operator()(T a, T b) const {
    return a > b || is_nan(a) ? a : b;
  }
};

/// The steps of `reduce_min` and `reduce_max`. To them -0 is below 0, so that the order of the steps does not show.
struct ReduceMin {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (kIsFloat<T>) return a == 0 && b == 0 ? -(-a - b) : Minimum{}(a, b);
    return Minimum{}(a, b);
  }
};

struct ReduceMax {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (kIsFloat<T>) return a == 0 && b == 0 ? a + b : Maximum{}(a, b);
    return Maximum{}(a, b);
  }
};

struct BitAnd {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(a & b);
  }
};

struct BitOr {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(a | b);
  }
};

struct BitXor {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(a ^ b);
  }
};

struct ShiftLeft {
  template <class T>
  T operator()(T x, T count) const {
    return shifts_everything_out(count) ? T{0} : static_cast<T>(static_cast<Wrapping<T>>(x) << count);
  }
};

struct ShiftRight {
  template <class T>
  T operator()(T x, T count) const {
    if (!shifts_everything_out(count)) return static_cast<T>(x >> count);
    if constexpr (kIsSigned<T>) return x < 0 ? -1 : 0;
    return 0;
  }
};

struct Equal {
  template <class T>
  bool operator()(T a, T b) const {
    return a == b;
  }
};

struct NotEqual {
  template <class T>
  bool operator()(T a, T b) const {
    return a != b;
  }
};

struct Less {
  template <class T>
  bool operator()(T a, T b) const {
    return a < b;
  }
};

struct LessEqual {
  template <class T>
  bool operator()(T a, T b) const {
    return a <= b;
  }
};

}  // namespace graph::kernels
