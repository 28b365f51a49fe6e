// The kernels of the factorisations. Each takes batches of `f32` or `f64` matrices, and computes in `f64`.
#pragma once

#include <span>
#include <vector>

#include "ir/type.h"

namespace graph::kernels {

enum class Factorisation : std::uint8_t {
  qr,           ///< (a) -> Q, R.
  complement,   ///< (q) -> the columns that make q a square orthogonal matrix.
  lu,           ///< (a) -> L below the diagonal and U, and the row that each row was exchanged with.
  det,          ///< (a) -> its determinant.
  solve_lower,  ///< (a, b) -> x.
  solve_upper,
  // These fill their results with NaN for a matrix that is not finite, or if their iteration does not converge.
  eigh,  ///< (a) -> ascending eigenvalues, and the eigenvectors if there is a second result.
  svd,   ///< (a) -> descending singular values alone, or U, those and V'.
  pinv,  ///< (a, relative tolerance) -> the pseudo-inverse.
};

/// Every operand and result starts with the batch axes of the first operand.
std::vector<ir::Array> factorise(Factorisation which, std::span<const ir::Array> operands,
                                 std::span<const ir::Type> results);
ir::Array factorise(Factorisation which, std::span<const ir::Array> operands, const ir::Type& result);
/// The same into arrays that nothing shares. Only `qr`, `complement` and those that iterate then call `malloc`.
void factorise_into(Factorisation which, std::span<const ir::Array> operands, std::span<ir::Array> results);

}  // namespace graph::kernels
