// Products, triangles and factorisations, with NumPy's rules for vectors and batches.
#include <algorithm>

#include "graph/linalg.hpp"
#include "graph/ops.hpp"
#include "operands/message.h"
#include "operands/promote.h"

namespace graph {

using namespace ops;
using detail::dimensions;
using detail::joined;
using detail::with_dimension;

namespace {

/// The axes before a matrix's two. A vector has none.
Dims batch_of(const Dims& shape) { return dimensions(shape, 0, std::max<std::size_t>(shape.size(), 2) - 2); }

/// The axis that a product sums over in its right operand.
std::size_t summed_axis(const Operand& right) { return batch_of(shape(right)).size(); }

Operand with_rank(const Operand& x, std::size_t wanted) {
  Dims padded = shape(x);
  while (padded.size() < wanted) padded.insert(0, 1);
  return ops::reshape(x, padded);
}

/// The operands of a product, in its dtype and with one type of inner dimension.
std::pair<Operand, Operand> factors(const char* op, const Operand& a, const Operand& b) {
  if (rank(a) == 0 || rank(b) == 0)
    raise(op, ": needs vectors or matrices, but got shapes ", shape(a), " and ", shape(b));
  const Dim columns = shape(a).back(), rows = shape(b)[summed_axis(b)], inner = is_open(rows) ? columns : rows;
  require_sizes(are_equal(columns, rows), op, ": the inner dimensions of shapes ", shape(a), " and ", shape(b),
                " differ");
  const ElementType common = arithmetic_type(common_type(a, b));
  return {conformed(convert(a, common), with_dimension(shape(a), rank(a) - 1, inner)),
          conformed(convert(b, common), with_dimension(shape(b), summed_axis(b), inner))};
}

/// Sums over the last axis of `a` and the first of `b`, as one product of matrices.
Operand contract(const Operand& a, const Operand& b) {
  if (rank(b) == 1 && (rank(a) == 1 || is_open(shape(a).front()))) {
    // A narrow dtype is rounded once, as in a product of matrices.
    const DType wide = detail::computed_as(dtype(a));
    const Operand products = map(Op::multiply, cast(a, wide), cast(b, wide));
    return cast(along(Op::reduce_sum, products, static_cast<int>(rank(a)) - 1), dtype(a));
  }
  const Dims rows = dimensions(shape(a), 0, rank(a) - 1), columns = dimensions(shape(b), 1, rank(b));
  const Dim inner = shape(a).back();
  const Operand product =
      apply(Op::matmul, {}, ops::reshape(a, {count(rows), inner}), ops::reshape(b, {inner, count(columns)}));
  return ops::reshape(product, joined(rows, columns));
}

Operand batched_product(const Operand& a, const Operand& b) {
  const Broadcast batch(batch_of(shape(a)), batch_of(shape(b)));
  require_sizes(batch.fits, "matmul: the batch dimensions of shapes ", shape(a), " and ", shape(b),
                " do not broadcast");
  const std::size_t axes = std::max(rank(a), rank(b));
  const auto batched = [&](const Operand& x) {
    const Operand matrices = with_rank(x, axes);
    return stretched(matrices, joined(batch.shape, dimensions(shape(matrices), axes - 2, axes)));
  };
  const Operand product = apply(Op::matmul, {}, batched(a), batched(b));
  return rank(a) == 1 ? ops::reshape(product, detail::without_axis(shape(product), axes - 2)) : product;
}

Tensor triangle(const char* op, Relation kept, const Tensor& tensor, std::int64_t offset) {
  if (is_split(tensor)) return by_case(triangle, op, kept, tensor, offset);
  const Operand x = read(tensor, op);
  if (rank(x) < 2) raise(op, ": needs a matrix, but got shape ", shape(x));
  const Operand offsets = diagonal_offsets(shape(x)[rank(x) - 2], shape(x).back());
  return result(select(compare(op, kept, offsets, constant(offset, i64)), x, constant(0, dtype(x))), x.weak);
}

/// Returns the length of its sides.
Dim require_square(const char* op, const Operand& a) {
  require_sizes(rank(a) < 2 ? constant(false, boolean) : are_equal(shape(a)[rank(a) - 2], shape(a).back()), op,
                ": needs a square matrix, but got shape ", shape(a));
  return is_open(shape(a).back()) ? shape(a)[rank(a) - 2] : shape(a).back();
}

/// For each matrix of a batch, whether all of it is true.
Operand throughout(const Operand& truths) {
  const Dims batch = batch_of(shape(truths));
  const Dim each = count(dimensions(shape(truths), batch.size(), rank(truths)));
  return along(Op::reduce_min, ops::reshape(truths, joined(batch, {each})), static_cast<int>(batch.size()));
}

/// A factorisation fails by filling a matrix with NaN, but one that was given NaN or infinity just passes it on.
Operand succeeded(const Operand& output, const Operand& inputs_are_finite) {
  if (has_no_elements(shape(output))) return constant(true, boolean);
  const Operand failed = map(Op::bit_and, throughout(map(Op::not_equal, output, output)), inputs_are_finite);
  return either(is_empty(shape(output)), map(Op::bit_not, reduce_all(Op::reduce_max, failed)));
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
  if (is_split(a, b)) return by_case(matmul, a, b);
  const auto [left, right] = factors("matmul", read(a, "matmul"), read(b, "matmul"));
  return result(rank(right) <= 2 ? contract(left, right) : batched_product(left, right), left.weak);
}

Tensor dot(const Tensor& a, const Tensor& b) {
  if (is_split(a, b)) return by_case(dot, a, b);
  const Operand first = read(a, "dot"), second = read(b, "dot");
  if (rank(first) == 0 || rank(second) == 0) return binary("dot", Op::multiply, a, b);
  const auto [left, right] = factors("dot", first, second);
  Shape summed_first;
  for (std::size_t axis = 0; axis < rank(right); ++axis) {
    summed_first.insert(axis == summed_axis(right) ? 0 : axis, static_cast<std::int64_t>(axis));
  }
  return result(contract(left, ops::transpose(right, summed_first)), left.weak);
}

Tensor outer(const Tensor& a, const Tensor& b) {
  if (is_split(a, b)) return by_case(outer, a, b);
  const Operand left = read(a, "outer"), right = read(b, "outer");
  const Operand column = with_weakness(ops::reshape(left, {count(shape(left)), 1}), left.weak);
  return detail::make_tensor(combine("outer", Op::multiply, column, with_weakness(flatten(right), right.weak)));
}

Tensor diag(const Tensor& x) {
  if (is_split(x)) return by_case(diag, x);
  const Operand value = read(x, "diag");
  if (rank(value) != 1 && rank(value) != 2) raise("diag: needs a vector or a matrix, but got shape ", shape(value));
  const Dim rows = shape(value).front(), columns = shape(value).back();
  if (rank(value) == 1) {
    const Operand on_diagonal = map(Op::equal, diagonal_offsets(rows, rows), constant(0, i64));
    return result(select(on_diagonal, value, constant(0, dtype(value))), value.weak);
  }
  const Operand positions =
      map(Op::multiply, iota(combined(Op::minimum, rows, columns), i64), value_of(combined(Op::add, columns, 1)));
  return result(apply(Op::gather, {}, flatten(value), positions), value.weak);
}

Tensor tril(const Tensor& x, HostInt offset) { return triangle("tril", Relation::less_equal, x, offset); }

Tensor triu(const Tensor& x, HostInt offset) { return triangle("triu", Relation::greater_equal, x, offset); }

Tensor solve(const Tensor& a, const Tensor& b) {
  if (is_split(a, b)) return by_case(solve, a, b);
  const Operand matrix = read(a, "solve"), right = read(b, "solve");
  const Dim side = require_square("solve", matrix), rows = rank(right) > 0 ? shape(right)[summed_axis(right)] : -1;
  const Broadcast batch(batch_of(shape(matrix)), batch_of(shape(right)));
  require_sizes(both(rank(right) > 0 ? are_equal(rows, side) : constant(false, boolean), batch.fits),
                "solve: a right-hand side of shape ", shape(right), " does not fit a matrix of shape ", shape(matrix));
  const Dim n = is_open(rows) ? side : rows;
  const ElementType common = floating_type(common_type(matrix, right));
  const auto batched = [&](const Operand& x, Dim columns) {
    const Operand matrices = conformed(cast(x, common.dtype), joined(batch_of(shape(x)), {n, columns}));
    return spread(matrices, joined(batch.shape, dimensions(shape(matrices), rank(x) - 2, rank(x))));
  };
  const Operand system = batched(matrix, n);
  const Operand sides = rank(right) == 1 ? batched(insert_axis(right, 1), 1) : batched(right, shape(right).back());
  const Operand solution = apply(Op::solve, {}, system, sides);
  require(succeeded(solution, map(Op::bit_and, throughout(is_finite(system)), throughout(is_finite(sides)))),
          "solve: the matrix of shape ", shape(matrix), " is singular");
  return result(rank(right) == 1 ? ops::reshape(solution, joined(batch.shape, {n})) : solution, common.weak);
}

Tensor cholesky(const Tensor& a) {
  if (is_split(a)) return by_case(cholesky, a);
  const Operand given = as_floating(read(a, "cholesky"));
  const Dim n = require_square("cholesky", given);
  const Operand matrix = conformed(given, joined(batch_of(shape(given)), {n, n}));
  const Operand factor = apply(Op::cholesky, {}, matrix);
  require(succeeded(factor, throughout(is_finite(matrix))), "cholesky: the matrix of shape ", shape(matrix),
          " is not positive definite");
  return result(factor, matrix.weak);
}

std::pair<Tensor, Tensor> linalg::qr(const Tensor& a) {
  static const Op kQr = ir::op_named("qr");
  const Operand given = as_floating(read(a, "qr"));
  if (rank(given) < 2) raise("qr: needs a matrix, but got shape ", shape(given));
  const Dims each{on_host(shape(given)[rank(given) - 2]), on_host(shape(given).back())};
  Operand matrix = conformed(given, joined(batch_of(shape(given)), each));
  std::vector<Operand> factors = apply_several(kQr, {&matrix, 1});
  return {result(std::move(factors[0]), given.weak), result(std::move(factors[1]), given.weak)};
}

}  // namespace graph
