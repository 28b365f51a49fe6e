// Only the run knows whether the list got both shapes.
#include <graph/graph.hpp>
using graph::tensor, graph::Tensor;

[[graph::function]] Tensor rows(const Tensor& x) {
  graph::TensorList list{x};
  if (x[0] > 0) list.push_back(slice(x, 0, 0, 2));
  return stack(list);  // fails: stack: shapes [3] and [2] differ
}

int main() {
  rows(tensor({0, 1, 2}));
  try {
    rows(tensor({1, 2, 3}));
  } catch (const graph::Error& error) {
    graph::print(error.what());
  }
}
