#include "operands/sizes.h"

#include "operands/recorder.h"

namespace graph::ops {

namespace {

Operand truth(bool holds) { return {detail::Array::scalar(holds)}; }

}  // namespace

Operand value_of(Size size, DType dtype) {
  return is_open(size) ? cast({{}, ir::size_named(size)}, dtype) : constant(size, dtype);
}

Size size_in(const Operand& scalar) { return is_known(scalar) ? *scalar.array.as<Size>() : ir::name_of(scalar.staged); }

bool is_given_name(std::int64_t size) {
  return is_open(size) && detail::recorder != nullptr && detail::recorder->is_lent_name(size);
}

Shape without_given_names(Shape shape) {
  std::ranges::replace_if(shape, is_given_name, 1);
  return shape;
}

std::int64_t on_host(Size size) { return is_open(size) ? detail::recorder->size_on_host(size) : size; }

Size combined(Op op, Size a, Size b) {
  if (is_open(a) || is_open(b)) {
    const Size neutral = op == Op::multiply || op == Op::divide ? 1 : 0;
    const bool chooses = op == Op::minimum || op == Op::maximum;
    if (!chooses && b == neutral) return a;
    if ((op == Op::add || op == Op::multiply) && a == neutral) return b;
    if (op == Op::multiply && (a == 0 || b == 0)) return 0;
    if (chooses && a == b) return a;
    return size_in(map(op, value_of(a), value_of(b)));
  }
  if (op == Op::add) return a + b;
  if (op == Op::subtract) return a - b;
  if (op == Op::multiply) return a * b;
  if (op == Op::divide) return a / b;
  return op == Op::minimum ? std::min(a, b) : std::max(a, b);
}

Size chosen(const Operand& condition, Size if_true, Size if_false) {
  if (is_known(condition) || if_true == if_false) return surely(condition) ? if_true : if_false;
  return size_in(select(condition, value_of(if_true), value_of(if_false)));
}

Size count(const Shape& shape) {
  if (!is_open(shape)) return shape.elements();
  Size total = detail::with_open_as(shape, 1).elements();
  for (const Size size : shape) {
    if (is_open(size)) total = combined(Op::multiply, total, size);
  }
  return total;
}

Operand are_equal(Size a, Size b) {
  return a != b && (is_open(a) || is_open(b)) ? map(Op::equal, value_of(a), value_of(b)) : truth(a == b);
}

Operand are_equal(const Shape& a, const Shape& b) {
  if (a == b || a.size() != b.size()) return truth(a == b);
  Operand all = truth(true);
  for (std::size_t axis = 0; axis < a.size(); ++axis) all = both(all, are_equal(a[axis], b[axis]));
  return all;
}

Operand is_less(Size a, Size b) {
  return a != b && (is_open(a) || is_open(b)) ? map(Op::less, value_of(a), value_of(b)) : truth(a < b);
}

Operand is_at_most(Size a, Size b) {
  return a != b && (is_open(a) || is_open(b)) ? map(Op::less_equal, value_of(a), value_of(b)) : truth(a <= b);
}

Operand both(const Operand& a, const Operand& b) {
  if (is_known(a)) return surely(a) ? b : a;
  return is_known(b) ? both(b, a) : map(Op::bit_and, a, b);
}

Operand either(const Operand& a, const Operand& b) {
  if (is_known(a)) return surely(a) ? a : b;
  return is_known(b) ? either(b, a) : map(Op::bit_or, a, b);
}

Shape merged(const Shape& a, const Shape& b) {
  Shape shape = a;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!is_open(b[axis])) shape[axis] = b[axis];
  }
  return shape;
}

Operand conformed(const Operand& x, const Shape& to) {
  return ir::unnamed(shape(x)) == ir::unnamed(to) ? x : with_weakness(resize(x, to), x.weak);
}

}  // namespace graph::ops
