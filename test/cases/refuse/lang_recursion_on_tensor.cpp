// A helper recurses until a tensor reaches zero.
#include <graph/graph.hpp>
using graph::print, graph::Tensor;

Tensor common_divisor(const Tensor& a, const Tensor& b) {
  if (b == 0) return a;             // noted: the tensor condition
  return common_divisor(b, a % b);  // noted: the recursive call
}

[[graph::function]] Tensor reduced(const Tensor& top, const Tensor& bottom) {
  Tensor divisor = common_divisor(top, bottom);  // refused: graph-recursion
  return graph::stack({top / divisor, bottom / divisor});
}

int main() { print(reduced(12, 18)); }
