#include "solver.h"

using graph::check, graph::Tensor;

[[graph::function]] Solution solve_cg(const Tensor& a, const Tensor& b, double tol) {
  Tensor x = zeros_like(b), r = b, p = b;
  Tensor rr = dot(r, r), goal = tol * tol * rr;
  int steps = 0;
  while (rr > goal) {
    check(steps < 100000, "no convergence");
    Tensor ap = matmul(a, p), pap = dot(p, ap);
    check(pap > 0, "not positive definite");
    Tensor alpha = rr / pap;
    x += alpha * p;
    r -= alpha * ap;
    Tensor next = dot(r, r);
    p = r + next / rr * p;
    rr = next;
    ++steps;
  }
  return {x, steps};
}

Tensor rod_matrix(int n) {
  const Tensor cell = graph::arange(n);
  const Tensor distance = abs(expand_dims(cell, 1) - cell);
  return astype(2 * (distance == 0) - (distance == 1), graph::f64);
}
