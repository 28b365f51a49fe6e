// What the primitives on batches of matrices share.
#pragma once

#include <utility>

#include "kernels/domain.h"
#include "primitives/vjp.h"

namespace graph::kernels {

/// A shape of at least two dimensions, as a batch of matrices.
struct Matrices {
  explicit Matrices(const Shape& shape)
      : batch(detail::dimensions(shape, 0, shape.size() - 2)), rows(shape[shape.size() - 2]), columns(shape.back()) {}

  std::int64_t each() const { return rows * columns; }

  Shape batch;
  std::int64_t rows, columns;
};

inline Matrices require_matrices(const Use& use, std::size_t operand) {
  const Shape& shape = use.operands[operand].shape;
  use.require(shape.size() >= 2 && shape.size() == use.operands[0].shape.size(), "matrices of one rank");
  return Matrices(shape);
}

}  // namespace graph::kernels

namespace graph::autodiff {

inline Operand transposed(const Operand& x) {
  Shape axes;
  for (std::size_t axis = 0; axis < ops::rank(x); ++axis) axes.push_back(static_cast<std::int64_t>(axis));
  std::swap(axes[ops::rank(x) - 2], axes[ops::rank(x) - 1]);
  return ops::transpose(x, axes);
}

inline Operand matrix_product(const Operand& a, const Operand& b) { return ops::apply(Op::matmul, {}, a, b); }
inline Operand solved(const Operand& a, const Operand& b) { return ops::apply(Op::solve, {}, a, b); }

/// Whether all is true along the axis that is this far from the end, which is kept.
inline Operand throughout(const Operand& truths, std::size_t from_end) {
  const std::size_t axis = ops::rank(truths) - from_end;
  return ops::insert_axis(ops::along(Op::reduce_min, truths, static_cast<int>(axis)), axis);
}

inline Operand unused_matrices(const Operand& g) { return throughout(throughout(is_zero(g), 1), 2); }

}  // namespace graph::autodiff
