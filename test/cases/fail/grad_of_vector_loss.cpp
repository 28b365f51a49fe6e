// A loss must be a scalar.
#include <graph/graph.hpp>
using graph::Tensor;

[[graph::function]] Tensor slope(const Tensor& x) {
  const auto squares = [](const Tensor& v) { return v * v; };
  return graph::grad(squares, x);  // fails: floating scalar
}

int main() {
  try {
    slope(graph::ones({3}));
  } catch (const graph::Error& error) {
    graph::print(error.what());
  }
}
