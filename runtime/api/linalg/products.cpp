// Products, triangles and diagonals, with NumPy's rules for vectors and batches.
#include <algorithm>

#include "api/linalg/arguments.h"
#include "graph/linalg.hpp"
#include "operands/complex.h"
#include "primitives/batching.h"

namespace graph {

using namespace ops;
using detail::dimensions;
using detail::joined;
using detail::with_dimension;

namespace {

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

Operand offset_diagonal(const char* op, const Operand& given, std::int64_t offset) {
  const Operand x = as_matrices(op, given);
  const std::int64_t distance = std::clamp(offset, -detail::kMaxElements, detail::kMaxElements);
  const Dim row = std::max<std::int64_t>(-distance, 0), column = std::max<std::int64_t>(distance, 0);
  const Dim length = combined(Op::minimum, combined(Op::subtract, autodiff::rows_of(x), row),
                              combined(Op::subtract, autodiff::columns_of(x), column));
  return with_weakness(autodiff::diagonal_of(x, offset == 0 ? length : combined(Op::maximum, length, 0), row, column),
                       x.weak);
}

/// Two batches of vectors, each along its last axis, in the dtype that their products are summed in.
struct Vectors {
  Vectors(const char* op, const Operand& a, const Operand& b, std::int64_t axis)
      : type(arithmetic_type(common_type(a, b))) {
    const auto along_last = [&](const Operand& x) {
      const Operand wide = cast(cast(x, type.dtype), detail::computed_as(type.dtype));
      return batching::move_axis(wide, detail::resolve_axis(op, axis, shape(x)), rank(x) - 1);
    };
    left = along_last(a);
    right = along_last(b);
    require_sizes(are_equal(shape(left).back(), shape(right).back()), op, ": shapes ", shape(a), " and ", shape(b),
                  " differ on axis ", axis);
    const Broadcast common(shape(left), shape(right));
    require_sizes(common.fits, op, ": shapes ", shape(a), " and ", shape(b), " do not broadcast");
    left = stretched(left, common.shape);
    right = stretched(right, common.shape);
  }

  Tensor finish(const Operand& x) const { return result(cast(x, type.dtype), type.weak); }

  Operand left, right;
  ElementType type;
};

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
  if (rank(value) == 2) return detail::make_tensor(offset_diagonal("diag", value, 0));
  const Dim side = shape(value).front();
  const Operand on_diagonal = map(Op::equal, diagonal_offsets(side, side), constant(0, i64));
  return result(select(on_diagonal, value, constant(0, dtype(value))), value.weak);
}

Tensor tril(const Tensor& x, HostInt offset) { return triangle("tril", Relation::less_equal, x, offset); }

Tensor triu(const Tensor& x, HostInt offset) { return triangle("triu", Relation::greater_equal, x, offset); }

template <>
Tensor matrix_transpose(const TensorArgument& x) {
  const Operand given = as_matrices("matrix_transpose", read(x, "matrix_transpose"));
  return result(autodiff::transposed(given), given.weak);
}

template <>
Tensor vecdot(const TensorArgument& a, const TensorArgument& b, HostInt axis) {
  const Vectors vectors("vecdot", read(a, "vecdot"), read(b, "vecdot"), axis);
  const Operand products = map(Op::multiply, conjugate(vectors.left), vectors.right);
  return vectors.finish(along(Op::reduce_sum, products, static_cast<int>(rank(products)) - 1));
}

Tensor linalg::cross(const Tensor& a, const Tensor& b, HostInt axis) {
  const Operand first = read(a, "cross"), second = read(b, "cross");
  const Vectors vectors("cross", first, second, axis);
  require_sizes(are_equal(shape(vectors.left).back(), 3), "cross: needs vectors of length 3 on axis ", axis,
                ", but got shapes ", shape(first), " and ", shape(second));
  const auto rotated = [](const Operand& x, int places) {
    const Operand order = map(Op::remainder, map(Op::add, iota(3, i64), constant(places, i64)), constant(3, i64));
    return apply(Op::gather, {.axis = static_cast<int>(rank(x)) - 1}, x, order);
  };
  const Operand crossed = map(Op::subtract, map(Op::multiply, rotated(vectors.left, 1), rotated(vectors.right, 2)),
                              map(Op::multiply, rotated(vectors.left, 2), rotated(vectors.right, 1)));
  return vectors.finish(
      batching::move_axis(crossed, rank(crossed) - 1, detail::resolve_axis("cross", axis, shape(crossed))));
}

Tensor linalg::diagonal(const Tensor& a, HostInt offset) {
  return detail::make_tensor(offset_diagonal("diagonal", read(a, "diagonal"), offset));
}

Tensor linalg::trace(const Tensor& a, HostInt offset, Setting<DType> dtype) {
  const Tensor terms = detail::make_tensor(offset_diagonal("trace", read(a, "trace"), offset));
  return dtype.is_given() ? astype(sum(astype(terms, dtype.value_or(f32)), -1), dtype.value_or(f32)) : sum(terms, -1);
}

}  // namespace graph
