#include "ops/promote.h"

#include <utility>

#include "ops/message.h"

namespace graph::ops {
namespace {

bool is_bitwise(Op primitive) { return primitive >= Op::bit_and && primitive <= Op::shift_right; }

bool keeps_booleans(Op primitive) { return primitive >= Op::minimum && primitive <= Op::bit_xor; }

Operand relate(Relation relation, const Operand& a, const Operand& b) {
  const auto [primitive, swaps] = primitive_for(relation);
  return swaps ? map(primitive, b, a) : map(primitive, a, b);
}

/// Whether casting the integers surely changes none of them.
bool fits(const Operand& x, DType to) {
  if (holds_all(to, dtype(x))) return true;
  if (!is_known(x) || rank(x) > 0) return false;
  return detail::with_dtype(dtype(x), [&]<class From>(From) {
    return detail::with_dtype(to, [&]<class To>(To) {
      if constexpr (is_integer(dtype_of<From>()) && is_integer(dtype_of<To>())) {
        return std::in_range<To>(*x.array.as<From>());
      }
      return false;
    });
  });
}

Operand relate_exactly(Relation relation, const Operand& a, const Operand& b, DType preferred) {
  for (const DType common : {preferred, i64, u64}) {
    if (fits(a, common) && fits(b, common)) return relate(relation, cast(a, common), cast(b, common));
  }
  // One is `u64` and the other signed. Where that is negative, the answer is the one for 0 against 1.
  const bool left_is_signed = is_signed_integer(dtype(a));
  const Operand& maybe_negative = left_is_signed ? a : b;
  return select(map(Op::less, maybe_negative, constant(0, dtype(maybe_negative))),
                relate(relation, constant(!left_is_signed, u8), constant(left_is_signed, u8)),
                relate(relation, cast(a, u64), cast(b, u64)));
}

}  // namespace

Operand combine(const char* op, Op primitive, const Operand& a, const Operand& b) {
  const ElementType common = keeps_booleans(primitive) ? common_type(a, b) : arithmetic_type(common_type(a, b));
  if (is_bitwise(primitive) && is_floating(common.dtype)) {
    raise(op, ": needs integers or booleans, but got ", type(a), " and ", type(b));
  }
  const Shape result_shape = common_shape(op, shape(a), shape(b));
  Operand right = cast(b, common.dtype);
  if ((primitive == Op::divide || primitive == Op::remainder) && is_integer(common.dtype) &&
      !has_no_elements(result_shape)) {
    const Operand is_valid = reduce_all(Op::reduce_min, map(Op::not_equal, right, constant(0, common.dtype)));
    require(either(is_empty(result_shape), is_valid), op, ": integer division by zero, with shapes ", shape(a), " and ",
            shape(b));
  }
  return with_weakness(
      map(primitive, stretched(cast(a, common.dtype), result_shape), stretched(std::move(right), result_shape)),
      common.weak);
}

Operand compare(const char* op, Relation relation, const Operand& left, const Operand& right) {
  const Shape result_shape = common_shape(op, shape(left), shape(right));
  const Operand a = stretched(left, result_shape), b = stretched(right, result_shape);
  const DType common = common_type(a, b).dtype;
  const bool exact = is_integer(common) && (a.weak || b.weak);
  return with_weakness(
      exact ? relate_exactly(relation, a, b, common) : relate(relation, cast(a, common), cast(b, common)),
      a.weak && b.weak);
}

}  // namespace graph::ops
