#include "primitives/linalg/matrices.h"

#include <algorithm>
#include <utility>

namespace graph::kernels {

Matrices require_matrices(const Use& use, std::size_t operand) {
  const Shape& shape = use.operands[operand].shape;
  use.require(shape.size() >= 2 && shape.size() == use.operands[0].shape.size(), "matrices of one rank");
  return Matrices(shape);
}

Matrices require_square_matrices(const Use& use) {
  use.require_operands(1);
  const Matrices a = require_matrices(use, 0);
  use.require(a.rows == a.columns, "square matrices");
  return a;
}

MatrixSizes::MatrixSizes(const SizeUse& use) {
  const Dims& all = use.operands[0];
  batch = detail::dimensions(all, 0, all.size() - 2);
  rows = all[batch.size()];
  columns = all.back();
  least = rows == columns ? rows : ir::Dim(Matrices(all.erased()).least());
}

Type infer_solve(const Use& use) {
  use.require_operands(2);
  const Matrices a = require_matrices(use, 0), b = require_matrices(use, 1);
  use.require(a.rows == a.columns && a.rows == b.rows && a.batch == b.batch,
              "square matrices, and right-hand sides with as many rows");
  return {use.require_dtype(kFloats), use.operands[1].shape};
}

Dims solve_sizes(SizeUse& use) { return use.operands[1]; }

}  // namespace graph::kernels

namespace graph::autodiff {

using namespace ops;

namespace {

Operand offsets_in(const Operand& x) { return diagonal_offsets(rows_of(x), columns_of(x)); }

/// `careful()` is `plain` when `factor` is finite. For a large factor, it is quicker to see that in the product.
template <class Plain, class Careful>
Operand guarded(VjpContext& s, const Operand& factor, const Plain& plain, const Careful& careful) {
  constexpr std::int64_t kLarge = 4096;
  if (!is_open(shape(factor)) && count(shape(factor)).fixed() < kLarge) return careful();
  const Operand result = plain();
  return s.choose(reduce_all(Op::reduce_min, is_finite(result)), result, careful);
}

Operand unused_rows(const Operand& g) { return throughout(is_zero(g), 1); }

}  // namespace

Operand transposed(const Operand& x) {
  Shape axes;
  for (std::size_t axis = 0; axis < rank(x); ++axis) axes.push_back(static_cast<std::int64_t>(axis));
  std::swap(axes[rank(x) - 2], axes[rank(x) - 1]);
  return transpose(x, axes);
}

Operand up_to_diagonal(const Operand& x, int offset) {
  return map(Op::less_equal, offsets_in(x), constant(offset, i64));
}
Operand from_diagonal(const Operand& x, int offset) {
  return map(Op::less_equal, constant(offset, i64), offsets_in(x));
}
Operand on_diagonal(const Operand& x) { return is_zero(offsets_in(x)); }
Operand masked(const Operand& mask, const Operand& x) { return select(mask, x, like(x, 0)); }

Operand lower_half(const Operand& x) {
  return select(up_to_diagonal(x, -1), x, masked(on_diagonal(x), product(x, like(x, 0.5))));
}

Operand mirrored(const Operand& x) { return select(up_to_diagonal(x), x, transposed(x)); }
Operand folded_down(const Operand& g) { return lower_half(map(Op::add, g, transposed(g))); }

Operand diagonal_of(const Operand& x, Dim length, Dim row, Dim column) {
  const Dims batch = detail::dimensions(shape(x), 0, rank(x) - 2);
  const Operand steps = iota(length, i64), rows = map(Op::add, steps, value_of(row));
  const Operand positions = map(Op::add, product(rows, value_of(columns_of(x))), map(Op::add, steps, value_of(column)));
  const Operand flat = reshape(x, detail::joined(batch, {combined(Op::multiply, rows_of(x), columns_of(x))}));
  return apply(Op::gather, {.axis = static_cast<int>(batch.size())}, flat, positions);
}

Operand throughout(const Operand& truths, std::size_t from_end) {
  const std::size_t axis = rank(truths) - from_end;
  return insert_axis(along(Op::reduce_min, truths, static_cast<int>(axis)), axis);
}

// A row or a column of the result that nothing uses, such as one of padding, may have come from anything. The mask
// comes before the product, which can then apply it to each tile.
Operand left_cotangent(VjpContext& s, const Operand& g, const Operand& right) {
  const auto careful = [&] {
    const Operand unused = unused_rows(g);
    return harmless(matrix_product(g, transposed(harmless(right, unused_columns(g)))), unused);
  };
  return guarded(s, right, [&] { return matrix_product(g, transposed(right)); }, careful);
}

Operand right_cotangent(VjpContext& s, const Operand& g, const Operand& left) {
  const auto careful = [&] {
    const Operand unused = unused_columns(g);
    return harmless(matrix_product(transposed(harmless(left, unused_rows(g))), g), unused);
  };
  return guarded(s, left, [&] { return matrix_product(transposed(left), g); }, careful);
}

}  // namespace graph::autodiff
