// A graph has one type for a list's tensors. The error names the push, and where the list is read.
#include <graph/graph.hpp>
using graph::tensor, graph::Tensor;

[[graph::function]] Tensor rows(const Tensor& x) {
  graph::TensorList list{x};
  if (x[0] > 0) list.push_back(sum(x));  // fails: a list of i32[3] is given i32[]
  list.push_back(x);
  return stack(list);
}

int main() {
  try {
    rows(tensor({1, 2, 3}));
  } catch (const graph::Error& error) {
    graph::print(error.what());
  }
}
