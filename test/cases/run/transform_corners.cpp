// Custom gradients that are not linear, and forward mode through factorisations of open sizes.
#include <graph/graph.hpp>
using graph::f64, graph::print, graph::Tensor;
using In = const Tensor&;

Tensor clipping(In x) {
  return graph::custom_gradient([](In v) { return v; }, [](In slope, In, In) { return clip(slope, -0.5, 0.5); }, x);
}

[[graph::function]] Tensor clipped_for_each_item(In shared, In rows) {
  const auto loss = [&](In w) {
    const auto item = [&](In row) { return clipping(w) * row + graph::checkpoint(clipping, w * w) * 2; };
    return sum(graph::vmap(item, rows));
  };
  return graph::grad(loss, shared);
}

[[graph::function]] Tensor square_jacobian(In x) {
  return graph::jacobian([](In v) { return clipping(v) * 3; }, x);
}

[[graph::function]] Tensor along_factors(In x) {
  open_size(x);
  const auto factors = [](In a) { return square(graph::linalg::qr(a).first) + square(graph::linalg::svd(a, false).u); };
  return graph::jvp(factors, x, x * x).second;
}

int main() {
  for (const int count : {10, 3, 5, 7})
    print(clipped_for_each_item(graph::full({}, 1., f64), graph::ones({count}, f64)));
  print(square_jacobian(graph::ones({2})));
  print(along_factors(graph::tensor({{1., 2.}, {3., 5.}, {-1., 4.}})));
}
