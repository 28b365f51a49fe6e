// The operators of `Tensor`.
#include "graph/ops.hpp"
#include "operands/promote.h"

namespace graph {

using namespace ops;

namespace {

Tensor comparison(const char* op, Relation relation, const Tensor& a, const Tensor& b) {
  if (is_split(a, b)) {
    std::optional<Tensor> unified = compare_unified(op, relation, a, b);
    return unified ? *unified : by_case(comparison, op, relation, a, b);
  }
  const auto [primitive, swaps] = primitive_for(relation);
  Operand result = swaps ? directly(primitive, b, a) : directly(primitive, a, b);
  if (!result.array) result = compare(op, relation, read(a, op), read(b, op));
  return detail::TensorAccess::make(std::move(result));
}

Tensor& update(const char* op, Op primitive, Tensor& target, const Tensor& other);

Tensor updated(const char* op, Op primitive, const Tensor& target, const Tensor& other) {
  Tensor copy = target;
  return update(op, primitive, copy, other);
}

Tensor& update(const char* op, Op primitive, Tensor& target, const Tensor& other) {
  if (is_split(target, other)) {
    std::optional<Tensor> unified = combine_unified(op, primitive, target, other, /*assigns=*/true);
    return target = unified ? *unified : by_case(updated, op, primitive, target, other);
  }
  Operand combined = directly(primitive, target, other);
  if (Operand& own = detail::raw_contents(target); combined.array && !own.weak && dtype(combined) == dtype(own)) {
    own = std::move(combined);
    return target;
  }
  const Operand a = read(target, op), b = read(other, op);
  if (!combined.array) combined = combine(op, primitive, a, b);
  return target = detail::make_tensor(keeps_dtype(a, b) ? convert(combined, element_type(a)) : combined);
}

}  // namespace

Tensor operator+(const Tensor& x) {
  if (is_split(x)) return by_case(operator+, x);
  return detail::make_tensor(as_number(read(x, "operator+")));
}

Tensor operator-(const Tensor& x) {
  if (is_split(x)) return by_case(operator-, x);
  const Operand number = as_number(read(x, "operator-"));
  return result(map(Op::negate, number), number.weak);
}

Tensor operator~(const Tensor& x) {
  if (is_split(x)) return by_case(operator~, x);
  const Operand bits = read(x, "operator~");
  if (is_floating(dtype(bits))) raise("operator~: needs integers or booleans, but got ", type(bits));
  return result(map(Op::bit_not, bits), bits.weak);
}

Tensor operator+(const Tensor& a, const Tensor& b) { return binary("operator+", Op::add, a, b); }
Tensor operator-(const Tensor& a, const Tensor& b) { return binary("operator-", Op::subtract, a, b); }
Tensor operator*(const Tensor& a, const Tensor& b) { return binary("operator*", Op::multiply, a, b); }
Tensor operator/(const Tensor& a, const Tensor& b) { return binary("operator/", Op::divide, a, b); }
Tensor operator%(const Tensor& a, const Tensor& b) { return binary("operator%", Op::remainder, a, b); }
Tensor operator&(const Tensor& a, const Tensor& b) { return binary("operator&", Op::bit_and, a, b); }
Tensor operator|(const Tensor& a, const Tensor& b) { return binary("operator|", Op::bit_or, a, b); }
Tensor operator^(const Tensor& a, const Tensor& b) { return binary("operator^", Op::bit_xor, a, b); }
Tensor operator<<(const Tensor& a, const Tensor& b) { return binary("operator<<", Op::shift_left, a, b); }
Tensor operator>>(const Tensor& a, const Tensor& b) { return binary("operator>>", Op::shift_right, a, b); }

Tensor operator==(const Tensor& a, const Tensor& b) { return comparison("operator==", Relation::equal, a, b); }
Tensor operator!=(const Tensor& a, const Tensor& b) { return comparison("operator!=", Relation::not_equal, a, b); }
Tensor operator<(const Tensor& a, const Tensor& b) { return comparison("operator<", Relation::less, a, b); }
Tensor operator<=(const Tensor& a, const Tensor& b) { return comparison("operator<=", Relation::less_equal, a, b); }
Tensor operator>(const Tensor& a, const Tensor& b) { return comparison("operator>", Relation::greater, a, b); }
Tensor operator>=(const Tensor& a, const Tensor& b) { return comparison("operator>=", Relation::greater_equal, a, b); }

Tensor& Tensor::operator+=(const Tensor& other) & { return update("operator+=", Op::add, *this, other); }
Tensor& Tensor::operator-=(const Tensor& other) & { return update("operator-=", Op::subtract, *this, other); }
Tensor& Tensor::operator*=(const Tensor& other) & { return update("operator*=", Op::multiply, *this, other); }
Tensor& Tensor::operator/=(const Tensor& other) & { return update("operator/=", Op::divide, *this, other); }
Tensor& Tensor::operator%=(const Tensor& other) & { return update("operator%=", Op::remainder, *this, other); }
Tensor& Tensor::operator&=(const Tensor& other) & { return update("operator&=", Op::bit_and, *this, other); }
Tensor& Tensor::operator|=(const Tensor& other) & { return update("operator|=", Op::bit_or, *this, other); }
Tensor& Tensor::operator^=(const Tensor& other) & { return update("operator^=", Op::bit_xor, *this, other); }
Tensor& Tensor::operator<<=(const Tensor& other) & { return update("operator<<=", Op::shift_left, *this, other); }
Tensor& Tensor::operator>>=(const Tensor& other) & { return update("operator>>=", Op::shift_right, *this, other); }
Tensor& Tensor::operator++() & { return update("operator++", Op::add, *this, 1); }
Tensor& Tensor::operator--() & { return update("operator--", Op::subtract, *this, 1); }

Tensor Tensor::operator++(int) & {
  Tensor before = *this;
  ++*this;
  return before;
}

Tensor Tensor::operator--(int) & {
  Tensor before = *this;
  --*this;
  return before;
}

}  // namespace graph
