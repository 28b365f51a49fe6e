// An op with two results, in a loop and under a gradient.
#include <graph/graph.hpp>
using graph::f64, graph::print, graph::tensor, graph::Tensor;

[[graph::function]] Tensor eigenvalues(Tensor a) {
  while (max(abs(tril(a, -1))) > 1e-12) {
    const auto [q, r] = graph::linalg::qr(a);
    a = matmul(r, q);
  }
  return diag(a);
}

[[graph::function]] void factors(const Tensor& a) {
  const auto [q, r] = graph::linalg::qr(a);
  const Tensor overlaps = matmul(transpose(q), q) - graph::eye(q.shape(1), a.dtype());
  print(q.shape(), r.shape(), all(abs(matmul(q, r) - a) <= 1e-5 * abs(a) + 1e-6 * max(abs(a), 0)),
        all(abs(overlaps) < 1e-6), all(tril(r, -1) == 0));
}

[[graph::function]] Tensor volume_gradient(const Tensor& a) {
  return graph::grad([](const Tensor& x) { return abs(prod(diag(graph::linalg::qr(x).second))); }, a);
}

int main() {
  const Tensor a = reshape(tensor({2., 1., 1., 3.}), {2, 2});
  print(eigenvalues(a));
  print(graph::linalg::qr(reshape(tensor({3., 1., 4., 2.}), {2, 2})).second);
  print(volume_gradient(a));
  const Tensor wavy = cos(square(graph::arange(60, f64)));
  factors(reshape(wavy, {12, 5}));
  factors(astype(reshape(wavy, {4, 15}), graph::f32));
  factors(a * tensor({1e200, 1e-200}));
  factors(graph::zeros({3, 2}));
  print(graph::linalg::qr(graph::zeros({5, 0, 3})).second.shape());
}
