// Linear algebra, by the names of the Python array API. Each function takes a batch of matrices in its last two axes.
#pragma once

#include <string_view>
#include <utility>

#include "graph/aggregates.hpp"
#include "graph/contractions.hpp"
#include "graph/ops.hpp"
#include "graph/yielding.hpp"

namespace graph::linalg {

// NOLINTBEGIN(misc-unused-using-decls): the standard has these here too.
using graph::cholesky;
using graph::matmul;
using graph::matrix_transpose;
using graph::outer;
using graph::solve;
using graph::tensordot;
using graph::vecdot;
// NOLINTEND(misc-unused-using-decls)

// Factorisations.

/// With `upper`, the transpose of the lower factor.
Tensor cholesky(const Tensor& a, bool upper);
/// Never throws for a matrix that is not positive definite. Its factor is then NaN.
TriedCholesky try_cholesky(const Tensor& a);
/// Q with orthonormal columns and upper triangular R, whose product is `a`. In the mode "complete", Q is square.
std::pair<Tensor, Tensor> qr(const Tensor& a, std::string_view mode = "reduced");
/// Throws for a singular matrix.
LuFactors lu_factor(const Tensor& a);
/// Of a symmetric matrix, from its lower triangle. The values ascend, and the vectors are columns.
Eigh eigh(const Tensor& a);
Tensor eigvalsh(const Tensor& a);
/// The values descend. With `full_matrices`, `u` and `vh` are square.
Svd svd(const Tensor& a, bool full_matrices = true);
Tensor svdvals(const Tensor& a);

// Systems of equations. As in `solve`, `b` is one vector or a batch of matrices.

Tensor inv(const Tensor& a);
/// Singular values up to `rtol` times the largest count as 0. By default that is the dtype's epsilon times the longer
/// side.
Tensor pinv(const Tensor& a, const OptionalTensor& rtol = none);
/// Of the solutions with the least squared error, the shortest.
Tensor lstsq(const Tensor& a, const Tensor& b, const OptionalTensor& rtol = none);
/// Reads only that triangle of `a`.
Tensor solve_triangular(const Tensor& a, const Tensor& b, bool lower);
Tensor lu_solve(const LuFactors& factors, const Tensor& b);
/// Given the lower factor.
Tensor cholesky_solve(const Tensor& l, const Tensor& b);

// Measures.

Tensor det(const Tensor& a);
SignedLog slogdet(const Tensor& a);
Tensor matrix_rank(const Tensor& a, const OptionalTensor& rtol = none);
Tensor trace(const Tensor& a, HostInt offset = 0, Setting<DType> dtype = none);
Tensor vector_norm(const Tensor& x, const Axes& axis = none, bool keepdims = false, double ord = 2);
/// `ord` is "fro" or "nuc", or 1, 2 or infinity with either sign.
Tensor matrix_norm(const Tensor& a, bool keepdims = false, std::string_view ord = "fro");
Tensor matrix_norm(const Tensor& a, bool keepdims, double ord);
/// An order in the place of `keepdims` would become `true`.
template <class Order>
Tensor matrix_norm(const Tensor& a, Order ord_comes_after_keepdims) = delete;

// Products and parts.

Tensor cross(const Tensor& a, const Tensor& b, HostInt axis = -1);
Tensor matrix_power(const Tensor& a, HostInt n);
Tensor diagonal(const Tensor& a, HostInt offset = 0);

}  // namespace graph::linalg
