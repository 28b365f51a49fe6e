// Gradients at corners, and where a part of their formula would overflow or underflow.
#include <graph/graph.hpp>
#include <iomanip>
using graph::print, graph::tensor, graph::Tensor;

// Each point's distance to itself is 0.
[[graph::function]] Tensor of_kernel(const Tensor& points) {
  return grad([](const Tensor& p) { return sum(exp(-norm(expand_dims(p, 0) - expand_dims(p, 1), 2))); }, points);
}

[[graph::function]] Tensor of_product(const Tensor& x) {
  return grad([](const Tensor& v) { return prod(v); }, x);
}

[[graph::function]] Tensor of_log_sigmoid(const Tensor& x) {
  return grad([](const Tensor& v) { return sum(log(sigmoid(v))); }, x);
}

[[graph::function]] Tensor of_logistic_loss(const Tensor& z, const Tensor& y) {
  return grad([&](const Tensor& v) { return sum(maximum(v, 0) - v * y + log1p(exp(-abs(v)))); }, z);
}

int main() {
  print(std::setprecision(3), of_kernel(tensor({{0., 0.}, {3., 4.}})));
  print(of_product(tensor({1e-30f, 1e-20f})) * tensor({1e20f, 1e30f}));
  print(of_product(tensor({1e30f, 1e20f})));
  print(of_product(tensor({1e30f, 0.f, 1e30f})));
  print(of_product(tensor({1e300, 1e-300, 1e200, 0.})));
  print(of_log_sigmoid(tensor({-40.f, -50.f, -51.f, -55.f, -80.f})));
  print(of_log_sigmoid(tensor({-300., -372., -400., -700.})));
  print(of_logistic_loss(tensor({0., 0.}), tensor({0., 1.})));
}
