// Plain numbers while tracing. A number's *value* is a `Number<T>`. Its *storage* keeps its C++ type and is reached by
// address, through `get` and `at`, so references, pointers, fields and elements need no rewriting.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "graph/ops.hpp"
#include "graph/tensor.hpp"

namespace graph::staging {

template <class T>
concept Numeric = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8;

/// A C++ number type. Integers narrower than their dtype are wrapped after each conversion.
struct NumberType {
  DType dtype;
  std::uint8_t bytes;
  bool is_signed;
  bool operator==(const NumberType&) const = default;
};

template <Numeric T>
constexpr NumberType number_type() {
  if constexpr (std::is_enum_v<T>) {
    return number_type<std::underlying_type_t<T>>();
  } else {
    return {dtype_of<T>(), sizeof(T), std::is_signed_v<T>};
  }
}

/// Why a number is not known while tracing, which decides what to do when the host needs it.
struct Origin {
  /// A number with several origins has the last of them.
  enum class Kind : std::uint8_t { host, argument, loop, tensor };
  Kind kind = Kind::host;
  std::uint64_t loop = 0;  ///< For `Kind::loop`, one of the loops.
};

/// A number of any type: a value of the graph, or else known, with its bytes at the start of `bits`.
struct Scalar {
  NumberType type;
  std::uint64_t bits = 0;
  ir::Value* staged = nullptr;
  Origin origin{};
};

enum class Operator : std::uint32_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  negate,
  bit_not,
  abs,
};

Scalar compute(Operator op, const Scalar& x);
/// Both have one type.
Scalar compute(Operator op, const Scalar& a, const Scalar& b);
/// The C library's function of that name, on one or two numbers of one floating type.
Scalar compute(const char* function, const Scalar& a, const Scalar* b);
Scalar convert(const Scalar& x, NumberType type);
Scalar load(const void* address, NumberType type);
void store(void* address, const Scalar& x);
/// Makes the number known: by a guard on an argument, or by tracing again with a loop unrolled. Throws `Error` when it
/// depends on a tensor.
std::uint64_t demand(const Scalar& x);
Scalar only_element(const Tensor& x, NumberType type, const char* op);
Tensor weak_tensor(const Scalar& x);

template <class T>
class Number {
 public:
  using value_type = T;

  Number(T known = T{}) : scalar_{number_type<T>()} {
    std::memcpy(&scalar_.bits, __builtin_addressof(known), sizeof known);
  }
  explicit Number(const Scalar& scalar) : scalar_(scalar) {}
  const Scalar& scalar() const { return scalar_; }

  // The transpiler spells out every promotion and conversion, so both operands have one type.
  friend Number operator+(const Number& a, const Number& b) { return a.with<T>(Operator::add, b); }
  friend Number operator-(const Number& a, const Number& b) { return a.with<T>(Operator::subtract, b); }
  friend Number operator*(const Number& a, const Number& b) { return a.with<T>(Operator::multiply, b); }
  friend Number operator/(const Number& a, const Number& b) { return a.with<T>(Operator::divide, b); }
  friend Number operator%(const Number& a, const Number& b) { return a.with<T>(Operator::remainder, b); }
  friend Number operator&(const Number& a, const Number& b) { return a.with<T>(Operator::bit_and, b); }
  friend Number operator|(const Number& a, const Number& b) { return a.with<T>(Operator::bit_or, b); }
  friend Number operator^(const Number& a, const Number& b) { return a.with<T>(Operator::bit_xor, b); }
  friend Number operator<<(const Number& a, const Number& b) { return a.with<T>(Operator::shift_left, b); }
  friend Number operator>>(const Number& a, const Number& b) { return a.with<T>(Operator::shift_right, b); }
  friend Number<bool> operator==(const Number& a, const Number& b) { return a.with<bool>(Operator::equal, b); }
  friend Number<bool> operator!=(const Number& a, const Number& b) { return a.with<bool>(Operator::not_equal, b); }
  friend Number<bool> operator<(const Number& a, const Number& b) { return a.with<bool>(Operator::less, b); }
  friend Number<bool> operator<=(const Number& a, const Number& b) { return a.with<bool>(Operator::less_equal, b); }
  friend Number<bool> operator>(const Number& a, const Number& b) { return b.with<bool>(Operator::less, a); }
  friend Number<bool> operator>=(const Number& a, const Number& b) { return b.with<bool>(Operator::less_equal, a); }
  Number operator+() const { return *this; }
  Number operator-() const { return Number(compute(Operator::negate, scalar_)); }
  Number operator~() const { return Number(compute(Operator::bit_not, scalar_)); }
  Number operator!() const { return ~*this; }

  Number then(Operator op, const Number& b) const { return with<T>(op, b); }

 private:
  template <class Result>
  Number<Result> with(Operator op, const Number& other) const {
    return Number<Result>(compute(op, scalar_, other.scalar_));
  }

  Scalar scalar_;
};

template <class To, class From>
Number<To> cast(const Number<From>& x) {
  return Number<To>(convert(x.scalar(), number_type<To>()));
}

template <Numeric T>
Number<T> get(const T& storage) {
  return Number<T>(staging::load(__builtin_addressof(storage), number_type<T>()));
}

template <class T>
T host(const Number<T>& x) {
  const std::uint64_t bits = demand(x.scalar());
  T known;
  std::memcpy(__builtin_addressof(known), &bits, sizeof known);
  return known;
}

/// The left side of an assignment to a number.
template <class T>
class Target {
 public:
  explicit Target(T& storage) : storage_(storage) {}

  T& operator=(const Number<T>& value) const {  // NOLINT(misc-unconventional-assign-operator): as for a built-in type.
    staging::store(__builtin_addressof(storage_), value.scalar());
    return storage_;
  }
  // The right side has the type in which C++ computes the result.
  template <class U>
  T& operator+=(const Number<U>& b) const {
    return update(Operator::add, b);
  }
  template <class U>
  T& operator-=(const Number<U>& b) const {
    return update(Operator::subtract, b);
  }
  template <class U>
  T& operator*=(const Number<U>& b) const {
    return update(Operator::multiply, b);
  }
  template <class U>
  T& operator/=(const Number<U>& b) const {
    return update(Operator::divide, b);
  }
  template <class U>
  T& operator%=(const Number<U>& b) const {
    return update(Operator::remainder, b);
  }
  template <class U>
  T& operator&=(const Number<U>& b) const {
    return update(Operator::bit_and, b);
  }
  template <class U>
  T& operator|=(const Number<U>& b) const {
    return update(Operator::bit_or, b);
  }
  template <class U>
  T& operator^=(const Number<U>& b) const {
    return update(Operator::bit_xor, b);
  }
  template <class U>
  T& operator<<=(const Number<U>& b) const {
    return update(Operator::shift_left, b);
  }
  template <class U>
  T& operator>>=(const Number<U>& b) const {
    return update(Operator::shift_right, b);
  }

  T& operator++() const { return step(Operator::add); }
  T& operator--() const { return step(Operator::subtract); }
  Number<T> operator++(int) const { return step_afterwards(Operator::add); }
  Number<T> operator--(int) const { return step_afterwards(Operator::subtract); }

 private:
  template <class U>
  T& update(Operator op, const Number<U>& b) const {
    return *this = staging::cast<T>(staging::cast<U>(staging::get(storage_)).then(op, b));
  }
  T& step(Operator op) const { return update(op, Number<decltype(+T{})>(1)); }
  Number<T> step_afterwards(Operator op) const {
    const Number<T> before = staging::get(storage_);
    step(op);
    return before;
  }

  T& storage_;
};

template <Numeric T>
Target<T> at(T& storage) {
  return Target<T>(storage);
}

/// `x.item<T>()`.
template <class T>
Number<T> item(const Tensor& x) {
  return Number<T>(only_element(x, number_type<T>(), "item"));
}

/// A tensor as a condition.
inline Number<bool> truth(const Tensor& x) {
  return Number<bool>(only_element(x, number_type<bool>(), "operator bool"));
}

/// The implicit conversion of a number to a weak scalar.
template <Numeric T>
Tensor tensor(T known) {
  return known;
}

template <class T>
Tensor tensor(const Number<T>& x) {
  if constexpr (std::is_enum_v<T>) {
    return staging::tensor(staging::cast<decltype(+T{})>(x));
  } else {
    return weak_tensor(x.scalar());
  }
}

/// The same where C++ converts it to the type of `x[i]`, as in `c ? x[i] : 0`.
inline Element as_element(const Tensor& x) {
  Element element(0);
  static_cast<Tensor&>(element) = x;
  return element;
}

/// An ordinary scalar of the number's own dtype.
template <class T>
Tensor exact_tensor(const Number<T>& x) {
  return astype(staging::tensor(x), dtype_of<T>());
}

}  // namespace graph::staging
