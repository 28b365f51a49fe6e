// An assert on a tensor that holds does not fire, though tracing visits both of its sides.
// traces: bit_length <= 1
#include <cassert>
#include <graph/graph.hpp>
using graph::print, graph::Tensor;

[[graph::function]] Tensor bit_length(Tensor n) {
  assert(n.size() == 1);
  Tensor bits = 0;
  while (n != 0) {
    assert(n > 0 && "n is never negative");
    n >>= 1;
    ++bits;
  }
  return bits;
}

int main() {
  for (int n : {0, 1, 6, 255}) print(n, bit_length(n));
}
