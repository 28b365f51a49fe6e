#include "operands/sizes.h"

#include <algorithm>

#include "operands/recorder.h"

namespace graph::ops {

namespace {

Operand truth(bool holds) { return {detail::Array::scalar(holds)}; }

/// It gives up once it has compared `budget` pairs of nodes.
bool are_computed_alike(const ir::Value* a, const ir::Value* b, int& budget) {
  if (a == b) return true;
  const ir::Node *left = a->node, *right = b->node;
  if (left == nullptr || right == nullptr || left->op != right->op || a->type != b->type || --budget < 0) return false;
  if (left->op == Op::constant) return left->constant.identical(right->constant);
  const auto alike = [&](const ir::Value* x, const ir::Value* y) { return are_computed_alike(x, y, budget); };
  return ir::is_elementwise(left->op) && left->attributes == right->attributes &&
         std::ranges::equal(left->operands, right->operands, alike);
}

}  // namespace

Operand value_of(Dim size, DType dtype) {
  return size.is_open() ? cast({{}, size.name()}, dtype) : constant(size.fixed(), dtype);
}

Dim size_in(const Operand& scalar) {
  return is_known(scalar) ? Dim(*scalar.array.as<std::int64_t>()) : Dim::named(scalar.staged);
}

Dim given_size(std::int64_t size) {
  if (size >= -1) return size;
  const std::optional<Dim> lent = detail::recorder != nullptr ? detail::recorder->lent_size(size) : std::nullopt;
  return lent.value_or(std::max(size, ir::kOpen + 1));
}

Dims given_shape(const Shape& shape) {
  Dims given;
  for (const std::int64_t size : shape) given.push_back(given_size(size));
  return given;
}

void require_valid(const char* op, const Dims& shape) {
  detail::require_valid_shape(op, detail::with_open_as(shape.erased(), 1));
}

std::int64_t on_host(Dim size) { return size.is_open() ? detail::recorder->size_on_host(size) : size.fixed(); }

Dim combined(Op op, Dim a, Dim b) {
  if (is_open(a) || is_open(b)) {
    const Dim neutral = op == Op::multiply || op == Op::divide ? 1 : 0;
    const bool chooses = op == Op::minimum || op == Op::maximum;
    if (!chooses && b == neutral) return a;
    if ((op == Op::add || op == Op::multiply) && a == neutral) return b;
    if (op == Op::multiply && (a == 0 || b == 0)) return 0;
    if (chooses && a == b) return a;
    return size_in(map(op, value_of(a), value_of(b)));
  }
  const std::int64_t x = a.fixed(), y = b.fixed();
  if (op == Op::add) return x + y;
  if (op == Op::subtract) return x - y;
  if (op == Op::multiply) return x * y;
  if (op == Op::divide) return x / y;
  return op == Op::minimum ? std::min(x, y) : std::max(x, y);
}

Dim chosen(const Operand& condition, Dim if_true, Dim if_false) {
  if (is_known(condition) || if_true == if_false) return surely(condition) ? if_true : if_false;
  return size_in(select(condition, value_of(if_true), value_of(if_false)));
}

Dim count(const Dims& shape) {
  std::int64_t fixed = 1;
  for (const Dim size : shape) fixed *= size.is_open() ? 1 : size.fixed();
  Dim total = fixed;
  for (const Dim size : shape) {
    if (is_open(size)) total = combined(Op::multiply, total, size);
  }
  return total;
}

bool are_alike(Dim a, Dim b) {
  constexpr int kMostComparisons = 256;
  int budget = kMostComparisons;
  return a == b || (a.name() != nullptr && b.name() != nullptr && are_computed_alike(a.name(), b.name(), budget));
}

Operand are_equal(Dim a, Dim b) {
  if (are_alike(a, b)) return truth(true);
  return is_open(a) || is_open(b) ? map(Op::equal, value_of(a), value_of(b)) : truth(false);
}

Operand are_equal(const Dims& a, const Dims& b) {
  if (a == b || a.size() != b.size()) return truth(a == b);
  Operand all = truth(true);
  for (std::size_t axis = 0; axis < a.size(); ++axis) all = both(all, are_equal(a[axis], b[axis]));
  return all;
}

Operand is_less(Dim a, Dim b) {
  if (a == b) return truth(false);
  return is_open(a) || is_open(b) ? map(Op::less, value_of(a), value_of(b)) : truth(a.fixed() < b.fixed());
}

Operand is_at_most(Dim a, Dim b) {
  if (a == b) return truth(true);
  return is_open(a) || is_open(b) ? map(Op::less_equal, value_of(a), value_of(b)) : truth(a.fixed() <= b.fixed());
}

Operand both(const Operand& a, const Operand& b) {
  if (is_known(a)) return surely(a) ? b : a;
  return is_known(b) ? both(b, a) : map(Op::bit_and, a, b);
}

Operand either(const Operand& a, const Operand& b) {
  if (is_known(a)) return surely(a) ? a : b;
  return is_known(b) ? either(b, a) : map(Op::bit_or, a, b);
}

Dims merged(const Dims& a, const Dims& b) {
  Dims shape = a;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (!is_open(b[axis])) shape[axis] = b[axis];
  }
  return shape;
}

Operand conformed(const Operand& x, const Dims& to) {
  return type(x).shape == to.erased() ? x : with_weakness(resize(x, to), x.weak);
}

}  // namespace graph::ops
