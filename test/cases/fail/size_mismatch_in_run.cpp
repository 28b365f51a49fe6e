// A stack's length fits the other operand on one call, and not on the next.
#include <graph/graph.hpp>
using graph::tensor, graph::Tensor;

[[graph::function]] Tensor weighted(const Tensor& x) {
  graph::TensorList kept;
  for (const Tensor& each : x) {
    if (each > 0) kept.push_back(each);
  }
  return stack(kept) * tensor({10, 20});  // fails: shapes [3] and [2] do not broadcast
}

int main() {
  weighted(tensor({1, 0, 2}));
  try {
    weighted(tensor({1, 2, 3}));
  } catch (const graph::Error& error) {
    graph::print(error.what());
  }
}
