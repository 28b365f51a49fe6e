#include "operands/promote.h"

#include <utility>

#include "operands/message.h"

namespace graph::ops {
namespace {

constexpr ir::OpSet kBitwise{Op::bit_and, Op::bit_or, Op::bit_xor, Op::shift_left, Op::shift_right};
constexpr ir::OpSet kOfComplex{Op::add, Op::subtract, Op::multiply, Op::divide, Op::power};
constexpr ir::OpSet kKeepBooleans{Op::minimum, Op::maximum, Op::bit_and, Op::bit_or, Op::bit_xor};

Operand relate(Relation relation, const Operand& a, const Operand& b) {
  const auto [primitive, swaps] = primitive_for(relation);
  return swaps ? map(primitive, b, a) : map(primitive, a, b);
}

Operand relate_exactly(Relation relation, const Operand& a, const Operand& b, DType preferred) {
  for (const DType common : {preferred, i64, u64}) {
    if (surely_fits(a, common) && surely_fits(b, common)) return relate(relation, cast(a, common), cast(b, common));
  }
  // One is `u64` and the other signed. Where that is negative, the answer is the one for 0 against 1.
  const bool left_is_signed = is_signed_integer(dtype(a));
  const Operand& maybe_negative = left_is_signed ? a : b;
  return select(map(Op::less, maybe_negative, constant(0, dtype(maybe_negative))),
                relate(relation, constant(!left_is_signed, u8), constant(left_is_signed, u8)),
                relate(relation, cast(a, u64), cast(b, u64)));
}

ElementType computed_type(Op primitive, const Operand& a, const Operand& b) {
  return kKeepBooleans.contains(primitive) ? common_type(a, b) : arithmetic_type(common_type(a, b));
}

}  // namespace

bool surely_fits(const Operand& x, DType to) {
  if (holds_all(to, dtype(x))) return true;
  if (!is_known(x) || rank(x) > 0 || is_complex(dtype(x)) || is_complex(to)) return false;
  return detail::with_dtype(dtype(x), [&]<class From>(From) {
    return detail::with_dtype(to, [&]<class To>(To) {
      if constexpr (is_integer(dtype_of<From>()) && is_integer(dtype_of<To>())) {
        const From value = *x.array.as<From>();
        return std::cmp_equal(+static_cast<To>(value), +value);
      }
      return false;
    });
  });
}

std::optional<Tensor> combine_unified(const char* op, Op primitive, const Tensor& a, const Tensor& b, bool assigns) {
  const auto promotion = [&](const Operand& left, const Operand& right) -> std::optional<Promotion> {
    const ElementType common = computed_type(primitive, left, right);
    // These may throw with the operands' types, or treat a known exponent in a way of its own.
    const bool divides = (primitive == Op::divide || primitive == Op::remainder) && is_integer(common.dtype);
    if ((divides && shape(left) != shape(right)) || primitive == Op::power) return std::nullopt;
    if (kBitwise.contains(primitive) && is_floating(common.dtype)) return std::nullopt;
    if (is_complex(common.dtype)) return std::nullopt;
    return Promotion{common.dtype, assigns && keeps_dtype(left, right) ? element_type(left) : common};
  };
  return map_unified(a, b, promotion,
                     [&](const Operand& left, const Operand& right) { return combine(op, primitive, left, right); });
}

std::optional<Tensor> compare_unified(const char* op, Relation relation, const Tensor& a, const Tensor& b) {
  const auto promotion = [](const Operand& left, const Operand& right) -> std::optional<Promotion> {
    const DType common = common_type(left, right).dtype;
    if (is_integer(common) && !(surely_fits(left, common) && surely_fits(right, common))) return std::nullopt;
    if (is_complex(common)) return std::nullopt;
    return Promotion{common, {boolean, left.weak && right.weak}};
  };
  return map_unified(a, b, promotion,
                     [&](const Operand& left, const Operand& right) { return compare(op, relation, left, right); });
}

Tensor binary_of_splits(const char* op, Op primitive, const Tensor& a, const Tensor& b) {
  std::optional<Tensor> unified = combine_unified(op, primitive, a, b, /*assigns=*/false);
  return unified ? *unified : by_case(binary, op, primitive, a, b);
}

Operand combine(const char* op, Op primitive, const Operand& a, const Operand& b) {
  const ElementType common = computed_type(primitive, a, b);
  if (kBitwise.contains(primitive) && is_floating(common.dtype)) {
    raise(op, ": needs integers or booleans, but got ", type(a), " and ", type(b));
  }
  const Dims result_shape = common_shape(op, shape(a), shape(b));
  if (is_complex(common.dtype)) {
    // As in C++, a real operand gets no imaginary zero, which would turn infinity into NaN.
    const auto converted = [&](const Operand& x) {
      if (!kOfComplex.contains(primitive)) require_real(op, x);
      return stretched(cast(x, is_complex(dtype(x)) ? common.dtype : detail::real_dtype(common.dtype)), result_shape);
    };
    const Operand left = converted(a);
    return with_weakness(map(primitive, left, converted(b)), common.weak);
  }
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
  if (relation != Relation::equal && relation != Relation::not_equal) {
    require_real(op, left);
    require_real(op, right);
  }
  const Dims result_shape = common_shape(op, shape(left), shape(right));
  const Operand a = stretched(left, result_shape), b = stretched(right, result_shape);
  const DType common = common_type(a, b).dtype;
  const bool exact = is_integer(common) && (a.weak || b.weak);
  return with_weakness(
      exact ? relate_exactly(relation, a, b, common) : relate(relation, cast(a, common), cast(b, common)),
      a.weak && b.weak);
}

}  // namespace graph::ops
