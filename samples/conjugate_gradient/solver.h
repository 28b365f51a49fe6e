#pragma once

#include <graph/graph.hpp>
#include <tuple>

/// The solution, and the number of steps that it took.
using Solution = std::tuple<graph::Tensor, int>;

/// Solves `a x = b` for a symmetric positive definite `a`, to a residual of `tol` times the length of `b`.
/// Throws `graph::Error` if `a` turns out not to be positive definite, or the steps do not converge.
Solution solve_cg(const graph::Tensor& a, const graph::Tensor& b, double tol);

/// The matrix of heat flow along a rod of `n` cells whose ends are kept cold.
graph::Tensor rod_matrix(int n);
