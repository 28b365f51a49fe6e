// Whether the caller's vector ends up empty cannot depend on a tensor.
#include <graph/graph.hpp>
#include <iostream>
#include <utility>
#include <vector>
using graph::Tensor;

[[graph::function]] Tensor take(std::vector<Tensor>& queue) {
  if (queue[0] < 0) return 0;
  const std::vector<Tensor> mine = std::move(queue);  // fails: only on some runs
  return mine[0];
}

int main() {
  try {
    std::vector<Tensor> queue{1};
    take(queue);
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
