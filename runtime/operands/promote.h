// How operands of different dtypes, weakness and shapes meet. Results here carry their weakness.
#pragma once

#include "operands/broadcasting.h"
#include "operands/direct.h"
#include "operands/splits.h"

namespace graph::ops {

/// The type in which arithmetic happens: as in C++, booleans become `i32`.
constexpr ElementType arithmetic_type(ElementType type) {
  return {type.dtype == boolean ? i32 : type.dtype, type.weak};
}

/// The type of `sqrt` and its like.
constexpr ElementType floating_type(ElementType type) {
  if (is_floating(type.dtype)) return type;
  return {type.weak || dtype_size(type.dtype) == 8 ? f64 : f32, type.weak};
}

/// The type of a sum, in which booleans count as `i64`.
constexpr ElementType counting_type(ElementType type) { return {type.dtype == boolean ? i64 : type.dtype, type.weak}; }

inline ElementType common_type(const Operand& a, const Operand& b) {
  return detail::promote(element_type(a), element_type(b));
}

inline Operand convert(const Operand& x, ElementType to) { return with_weakness(cast(x, to.dtype), to.weak); }
inline Operand as_number(const Operand& x) { return convert(x, arithmetic_type(element_type(x))); }
inline Operand as_floating(const Operand& x) { return convert(x, floating_type(element_type(x))); }
inline Operand as_count(const Operand& x) { return convert(x, counting_type(element_type(x))); }

/// Whether every value of one integer or boolean dtype is one of the other.
constexpr bool holds_all(DType wide, DType narrow) {
  if (wide == narrow || narrow == boolean) return true;
  return dtype_size(wide) > dtype_size(narrow) && (is_signed_integer(wide) || !is_signed_integer(narrow));
}

/// Whether casting the integers surely changes none of them.
bool surely_fits(const Operand& x, DType to);

/// Whether `target += other` and its like leave the target's dtype as it is.
inline bool keeps_dtype(const Operand& target, const Operand& other) {
  return !target.weak && detail::kind_of(dtype(other)) <= detail::kind_of(dtype(target));
}

/// An elementwise primitive from `add` to `shift_right` on promoted operands, for the user's `op`.
Operand combine(const char* op, Op primitive, const Operand& a, const Operand& b);

/// The same for split tensors, if it needs no branch. With `assigns`, the result is that of `a += b` and its like.
std::optional<Tensor> combine_unified(const char* op, Op primitive, const Tensor& a, const Tensor& b, bool assigns);
Tensor binary_of_splits(const char* op, Op primitive, const Tensor& a, const Tensor& b);

inline Tensor binary(const char* op, Op primitive, const Tensor& a, const Tensor& b) {
  if (is_split(a, b)) return binary_of_splits(op, primitive, a, b);
  Operand result = directly(primitive, a, b);
  if (!result.array) result = combine(op, primitive, read(a, op), read(b, op));
  return detail::TensorAccess::make(std::move(result));
}

enum class Relation : std::uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };

/// The primitive for a relation, and whether its operands change places.
constexpr std::pair<Op, bool> primitive_for(Relation relation) {
  if (relation == Relation::equal || relation == Relation::not_equal)
    return {relation == Relation::equal ? Op::equal : Op::not_equal, false};
  return {relation == Relation::less || relation == Relation::greater ? Op::less : Op::less_equal,
          relation >= Relation::greater};
}

/// Exact between integers when either is weak.
Operand compare(const char* op, Relation relation, const Operand& left, const Operand& right);
std::optional<Tensor> compare_unified(const char* op, Relation relation, const Tensor& a, const Tensor& b);

}  // namespace graph::ops
