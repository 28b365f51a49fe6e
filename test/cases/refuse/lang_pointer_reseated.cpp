// Which tensor a local pointer names would depend on a tensor's value.
#include <graph/graph.hpp>
using graph::print, graph::Tensor;

[[graph::function]] Tensor bump_larger(Tensor a, Tensor b) {
  Tensor* larger = &a;
  if (sum(b) > sum(a)) {  // noted: the tensor condition
    larger = &b;          // refused: graph-host-mutation
  }
  *larger += 1;
  return a - b;
}

int main() {
  print(bump_larger(1, 2));
  print(bump_larger(2, 1));
}
