// Results that are structs, settings that are text, and sizes that only a run knows.
// traces: fit_positive <= 1
// traces: of_larger <= 1
#include <cmath>
#include <graph/graph.hpp>
#include <string>
#include <vector>
using graph::f64, graph::print, graph::tensor, graph::Tensor;
namespace linalg = graph::linalg;

// The program's own, which must win over the library's.
Tensor vecdot(const Tensor& a, const Tensor& b) { return sum(a * b) + 1000; }
template <class... Operands>
Tensor tensordot(const Operands&... operands) {
  return (operands + ...);
}

struct Solver {
  [[graph::function]] Tensor solve_for(const Tensor& b) const { return linalg::lu_solve(factors, b); }
  [[graph::function]] void factor(const Tensor& a) { factors = linalg::lu_factor(a); }

  linalg::LuFactors factors;
};

[[graph::function]] linalg::Svd of_larger(const Tensor& a, const Tensor& b) {
  linalg::Svd parts = linalg::svd(a, false);
  if (linalg::matrix_norm(b, false, "nuc") > sum(parts.s)) parts = linalg::svd(b, false);
  return parts;
}

// Adds to the diagonal until the matrix is positive definite.
[[graph::function]] Tensor damping(const Tensor& a) {
  for (Tensor added = tensor(std::vector{0.25}, {});; added *= 2) {
    const auto [factor, exists] = linalg::try_cholesky(a + added * graph::eye(2, f64));
    if (exists) return added + 0 * linalg::cholesky_solve(factor, a[0]);
  }
}

[[graph::function]] Tensor fit_positive(const Tensor& x, const Tensor& y) {
  const Tensor kept = x[y > 0];
  return linalg::lstsq(graph::stack({kept, ones_like(kept)}, 1), y[y > 0]);
}

[[graph::function]] void contractions(const Tensor& a, const std::string& equation, double order) {
  print(graph::einsum("ij,kj", a, a), graph::einsum(equation, a), einsum("ij,j,->i", a, a[0], 2));
  print(graph::einsum("ij,ij->", {a, a}), graph::tensordot(a, a, {{0}, {1}}), graph::tensordot(a, a));
  print(vecdot(a, a), graph::vecdot(a, a), tensordot(a, a), matrix_transpose(a));
  print(linalg::vector_norm(a, {0, 1}, false, order), linalg::matrix_norm(a, true, -INFINITY),
        linalg::trace(a, 1, graph::i32));
  print(linalg::matrix_rank(a, order / 2), linalg::slogdet(a).sign, linalg::eigh(a).eigenvalues,
        linalg::qr(a.at(1, 0, 1), "complete").first);
}

[[graph::function]] Tensor inverse_if_small(const Tensor& a) { return max(a) < 2 ? linalg::inv(a) : a; }

int main() {
  const Tensor a = tensor({{1., 2.}, {3., 4.}});
  Solver solver;
  for (const Tensor& each : {a, 2 * a}) {
    solver.factor(each);
    print(solver.solve_for(tensor({5., 11.})), solver.factors.pivots);
  }
  for (const double scale : {0.5, 2.}) print(of_larger(a, scale * a).s);
  print(damping(a));
  for (const double shift : {0., -4.})
    print(fit_positive(graph::arange(6, f64), square(graph::arange(6, f64)) + shift));
  contractions(a, "ii", 1);
  contractions(a, "ij->j", 3);
  print(inverse_if_small(graph::full({2, 2}, 3.)));
  try {
    inverse_if_small(graph::full({2, 2}, 1.));
  } catch (const graph::Error& error) {
    print(std::string(error.what()).ends_with("inv: the matrix of shape [2, 2] is singular"));
  }
}
