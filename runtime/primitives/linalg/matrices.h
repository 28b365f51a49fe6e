// What the primitives on batches of matrices share.
#pragma once

#include <vector>

#include "kernels/domain.h"
#include "kernels/factorisations.h"
#include "primitives/vjp.h"

namespace graph::kernels {

/// A shape of at least two dimensions, as a batch of matrices.
struct Matrices {
  explicit Matrices(const Shape& shape)
      : batch(detail::dimensions(shape, 0, shape.size() - 2)), rows(shape[shape.size() - 2]), columns(shape.back()) {}

  std::int64_t each() const { return rows * columns; }
  /// The smaller of the two sizes, which is open if either is.
  std::int64_t least() const { return is_open(rows) || is_open(columns) ? ir::kOpen : std::min(rows, columns); }

  Shape batch;
  std::int64_t rows, columns;
};

Matrices require_matrices(const Use& use, std::size_t operand);
/// Of a primitive that has no other operand.
Matrices require_square_matrices(const Use& use);

/// The same as a size rule sees them, in the first operand.
struct MatrixSizes {
  explicit MatrixSizes(const SizeUse& use);

  Dims batch;
  ir::Dim rows, columns, least;
};

/// The rules of a primitive that solves [batch..., n, n] for [batch..., n, k].
Type infer_solve(const Use& use);
Dims solve_sizes(SizeUse& use);

template <Factorisation kWhich>
std::vector<Array> all_factors(std::span<Array> operands, const Attributes& /*attributes*/,
                               std::span<const Type> results) {
  return factorise(kWhich, operands, results);
}

template <Factorisation kWhich>
Array one_factor(std::span<Array> operands, const Attributes& /*attributes*/, const Type& result) {
  return factorise(kWhich, operands, result);
}

}  // namespace graph::kernels

namespace graph::autodiff {

inline Dim rows_of(const Operand& x) { return ops::shape(x)[ops::rank(x) - 2]; }
inline Dim columns_of(const Operand& x) { return ops::shape(x).back(); }

Operand transposed(const Operand& x);
inline Operand matrix_product(const Operand& a, const Operand& b) { return ops::apply(Op::matmul, {}, a, b); }
inline Operand solved(const Operand& a, const Operand& b) { return ops::apply(Op::solve, {}, a, b); }
/// These read one triangle of `a`.
Operand solved_lower(const Operand& a, const Operand& b);
Operand solved_upper(const Operand& a, const Operand& b);

/// A batch of vectors as one of matrices.
inline Operand as_row(const Operand& x) { return ops::insert_axis(x, ops::rank(x) - 1); }
inline Operand as_column(const Operand& x) { return ops::insert_axis(x, ops::rank(x)); }

/// Where each element's column minus its row is at most, at least or exactly `offset`. One mask serves the batch.
Operand up_to_diagonal(const Operand& x, int offset = 0);
Operand from_diagonal(const Operand& x, int offset = 0);
Operand on_diagonal(const Operand& x);
/// `x` with zeros where the mask is false.
Operand masked(const Operand& mask, const Operand& x);
/// The lower triangle, with its diagonal halved.
Operand lower_half(const Operand& x);
/// The symmetric matrix that the lower triangle stands for, and the cotangent of that triangle given the matrix's.
Operand mirrored(const Operand& x);
Operand folded_down(const Operand& g);
/// `length` elements of each matrix, along the diagonal from that row and column on.
Operand diagonal_of(const Operand& x, Dim length, Dim row = 0, Dim column = 0);
inline Operand diagonal_of(const Operand& square) { return diagonal_of(square, columns_of(square)); }

/// Whether all is true along the axis that is this far from the end, which is kept.
Operand throughout(const Operand& truths, std::size_t from_end);
inline Operand unused_columns(const Operand& g) { return throughout(is_zero(g), 2); }
inline Operand unused_matrices(const Operand& g) { return throughout(throughout(is_zero(g), 1), 2); }

/// The cotangents of the operands of `matmul`, given the other one.
Operand left_cotangent(VjpContext& s, const Operand& g, const Operand& right);
Operand right_cotangent(VjpContext& s, const Operand& g, const Operand& left);

// The factorisations that others are written in.
std::vector<Operand> lu_of(Operand a);
std::vector<Operand> eigh_of(Operand a);
std::vector<Operand> svd_of(Operand a);
Operand det_of(const Operand& a);
/// Row `i` of the result is row `rows[i]` of `x`.
Operand rows_in_order(const Operand& x, const Operand& rows);
/// The order in which the exchanges of `lu_of` leave the rows.
Operand pivoted_rows(const Operand& pivots);
/// The L of `lu_of`, with its diagonal of ones.
Operand unit_lower(const Operand& packed);

}  // namespace graph::autodiff
