// How the functions of linear algebra take their matrices and right-hand sides.
#pragma once

#include "operands/promote.h"
#include "primitives/linalg/matrices.h"

namespace graph::ops {

/// The axes before a matrix's two. A vector has none.
inline Dims batch_of(const Dims& shape) {
  return detail::dimensions(shape, 0, std::max<std::size_t>(shape.size(), 2) - 2);
}

// These throw, naming the user's `op`. What they give keeps its weakness.
Operand as_matrices(const char* op, const Operand& a);
/// Both sides are fixed if one is.
Operand as_square(const char* op, const Operand& a);
/// Real and floating.
Operand read_matrices(const char* op, const Tensor& a);

/// For each matrix of a batch, whether all of it is true.
Operand in_each_matrix(const Operand& truths);
/// Whether no matrix of `output` is all NaN, which is how a primitive fails, though its inputs were finite.
Operand succeeded(const Operand& output, const Operand& inputs_are_finite);
/// Throws, as for a matrix of that shape, if a triangular factor has a zero on its diagonal.
void require_regular(const char* op, const Operand& factor, const Dims& shape);
/// The same where a factorisation has filled a result with NaN.
void require_converged(const char* op, const Operand& output, const Dims& shape);

/// Throws unless they converge.
Operand singular_values(const char* op, const Operand& matrices);
/// The relative tolerance for each matrix, below which a singular value counts as 0.
Operand tolerances(const char* op, const Operand& matrices, const Tensor* given);

/// Matrices and their right-hand sides, of one floating dtype and one batch.
struct System {
  System(const char* op, const Operand& a, const Operand& b);

  /// The solution, in the form that the sides were given in.
  Tensor finish(const Operand& solution) const;

  Operand matrices, sides;
  ElementType type;
  bool is_for_vector;
};

/// `Op::solve`, which throws for a singular matrix.
Operand checked_solution(const char* op, const Operand& matrices, const Operand& sides, const Dims& given_shape);

}  // namespace graph::ops
