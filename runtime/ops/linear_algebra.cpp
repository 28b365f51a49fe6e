// Products, triangles and factorisations, with NumPy's rules for vectors and batches.
#include <algorithm>

#include "graph/ops.hpp"
#include "ops/message.h"
#include "ops/promote.h"

namespace graph {

using namespace ops;
using detail::dimensions;
using detail::joined;

namespace {

/// The axes before a matrix's two. A vector has none.
Shape batch_of(const Shape& shape) { return dimensions(shape, 0, std::max<std::size_t>(shape.size(), 2) - 2); }

/// The axis that a product sums over in its right operand.
std::size_t summed_axis(const Operand& right) { return batch_of(shape(right)).size(); }

Operand with_rank(const Operand& x, std::size_t wanted) {
  Shape padded = shape(x);
  while (padded.size() < wanted) padded.insert(0, 1);
  return ops::reshape(x, padded);
}

void require_inner_dimensions(const char* op, const Operand& a, const Operand& b) {
  if (rank(a) == 0 || rank(b) == 0)
    raise(op, ": needs vectors or matrices, but got shapes ", shape(a), " and ", shape(b));
  if (shape(a).back() != shape(b)[summed_axis(b)]) {
    raise(op, ": the inner dimensions of shapes ", shape(a), " and ", shape(b), " differ");
  }
}

/// Sums over the last axis of `a` and the first of `b`, as one product of matrices.
Operand contract(const Operand& a, const Operand& b) {
  if (rank(a) == 1 && rank(b) == 1) return along(Op::reduce_sum, map(Op::multiply, a, b), 0);
  const Shape rows = dimensions(shape(a), 0, rank(a) - 1), columns = dimensions(shape(b), 1, rank(b));
  const std::int64_t inner = shape(a).back();
  const Operand product =
      apply(Op::matmul, {}, ops::reshape(a, {rows.elements(), inner}), ops::reshape(b, {inner, columns.elements()}));
  return ops::reshape(product, joined(rows, columns));
}

Operand batched_product(const Operand& a, const Operand& b) {
  if (!detail::broadcast_shapes(batch_of(shape(a)), batch_of(shape(b)))) {
    raise("matmul: the batch dimensions of shapes ", shape(a), " and ", shape(b), " do not broadcast");
  }
  const std::size_t axes = std::max(rank(a), rank(b));
  const Operand product = apply(Op::matmul, {}, with_rank(a, axes), with_rank(b, axes));
  return rank(a) == 1 ? ops::reshape(product, detail::without_axis(shape(product), axes - 2)) : product;
}

Tensor triangle(const char* op, Relation kept, const Tensor& tensor, std::int64_t offset) {
  const Operand x = read(tensor, op);
  if (rank(x) < 2) raise(op, ": needs a matrix, but got shape ", shape(x));
  const Operand offsets = diagonal_offsets(shape(x)[rank(x) - 2], shape(x).back());
  return result(select(compare(op, kept, offsets, constant(offset, i64)), x, constant(0, dtype(x))), x.weak);
}

void require_square(const char* op, const Operand& a) {
  if (rank(a) < 2 || shape(a)[rank(a) - 2] != shape(a).back()) {
    raise(op, ": needs a square matrix, but got shape ", shape(a));
  }
}

/// For each matrix of a batch, whether all of it is true.
Operand throughout(const Operand& truths) {
  const Shape batch = batch_of(shape(truths));
  const std::int64_t each = dimensions(shape(truths), batch.size(), rank(truths)).elements();
  return along(Op::reduce_min, ops::reshape(truths, joined(batch, {each})), static_cast<int>(batch.size()));
}

/// A factorisation fails by filling a matrix with NaN, but one that was given NaN or infinity just passes it on.
Operand succeeded(const Operand& output, const Operand& inputs_are_finite) {
  if (shape(output).elements() == 0) return constant(true, boolean);
  const Operand failed = map(Op::bit_and, throughout(map(Op::not_equal, output, output)), inputs_are_finite);
  return map(Op::bit_not, reduce_all(Op::reduce_max, failed));
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  const Operand left = read(a, "matmul"), right = read(b, "matmul");
  require_inner_dimensions("matmul", left, right);
  const ElementType common = arithmetic_type(common_type(left, right));
  const auto multiply = rank(right) <= 2 ? contract : batched_product;
  return result(multiply(cast(left, common.dtype), cast(right, common.dtype)), common.weak);
}

Tensor dot(const Tensor& a, const Tensor& b) {
  const Operand left = read(a, "dot"), right = read(b, "dot");
  if (rank(left) == 0 || rank(right) == 0) return binary("dot", Op::multiply, a, b);
  require_inner_dimensions("dot", left, right);
  Shape summed_first;
  for (std::size_t axis = 0; axis < rank(right); ++axis) {
    summed_first.insert(axis == summed_axis(right) ? 0 : axis, static_cast<std::int64_t>(axis));
  }
  const ElementType common = arithmetic_type(common_type(left, right));
  return result(contract(cast(left, common.dtype), ops::transpose(cast(right, common.dtype), summed_first)),
                common.weak);
}

Tensor outer(const Tensor& a, const Tensor& b) {
  const Operand left = read(a, "outer"), right = read(b, "outer");
  const Operand column = with_weakness(ops::reshape(left, {shape(left).elements(), 1}), left.weak);
  return detail::make_tensor(combine("outer", Op::multiply, column, with_weakness(flatten(right), right.weak)));
}

Tensor diag(const Tensor& x) {
  const Operand value = read(x, "diag");
  if (rank(value) != 1 && rank(value) != 2) raise("diag: needs a vector or a matrix, but got shape ", shape(value));
  const std::int64_t rows = shape(value).front(), columns = shape(value).back();
  if (rank(value) == 1) {
    const Operand on_diagonal = map(Op::equal, diagonal_offsets(rows, rows), constant(0, i64));
    return result(select(on_diagonal, value, constant(0, dtype(value))), value.weak);
  }
  const Operand positions = map(Op::multiply, iota(std::min(rows, columns), i64), constant(columns + 1, i64));
  return result(apply(Op::gather, {}, flatten(value), positions), value.weak);
}

Tensor tril(const Tensor& x, HostInt offset) { return triangle("tril", Relation::less_equal, x, offset); }

Tensor triu(const Tensor& x, HostInt offset) { return triangle("triu", Relation::greater_equal, x, offset); }

Tensor solve(const Tensor& a, const Tensor& b) {
  const Operand matrix = read(a, "solve"), right = read(b, "solve");
  require_square("solve", matrix);
  const std::int64_t n = shape(matrix).back();
  const std::optional<Shape> batch = detail::broadcast_shapes(batch_of(shape(matrix)), batch_of(shape(right)));
  if (rank(right) == 0 || shape(right)[summed_axis(right)] != n || !batch) {
    raise("solve: a right-hand side of shape ", shape(right), " does not fit a matrix of shape ", shape(matrix));
  }
  const ElementType common = floating_type(common_type(matrix, right));
  const Operand columns = rank(right) == 1 ? insert_axis(right, 1) : right;
  const Operand system = broadcast(cast(matrix, common.dtype), joined(*batch, {n, n}));
  const Operand sides = broadcast(cast(columns, common.dtype), joined(*batch, {n, shape(columns).back()}));
  const Operand solution = apply(Op::solve, {}, system, sides);
  require(succeeded(solution, map(Op::bit_and, throughout(is_finite(system)), throughout(is_finite(sides)))),
          "solve: the matrix of shape ", shape(matrix), " is singular");
  return result(rank(right) == 1 ? ops::reshape(solution, joined(*batch, {n})) : solution, common.weak);
}

Tensor cholesky(const Tensor& a) {
  const Operand matrix = as_floating(read(a, "cholesky"));
  require_square("cholesky", matrix);
  const Operand factor = apply(Op::cholesky, {}, matrix);
  require(succeeded(factor, throughout(is_finite(matrix))), "cholesky: the matrix of shape ", shape(matrix),
          " is not positive definite");
  return result(factor, matrix.weak);
}

}  // namespace graph
