#include <graph/graph.hpp>
using graph::Tensor;

[[graph::function]] Tensor larger(Tensor a, Tensor b) {
  if (a > b) {
    return a;
  }
}

int evaluations = 0;

Tensor residual(const Tensor& x) {
  ++evaluations;
  return x * x - 2;
}

[[graph::function]] Tensor root_of_two(Tensor x) {
  while (abs(residual(x)) > 1e-6) x = (x + 2 / x) / 2;
  return x;
}
