// A loop that needs the host for more trips than the limit is refused.
#include <deque>
#include <graph/graph.hpp>
#include <iostream>
using graph::Tensor;

[[graph::function]] Tensor looked_up(const Tensor& x) {
  const std::deque<int> table{1, 2};
  int total = 0;
  for (int i = 0; i < 1000000000; ++i) total ^= table[i % 2];  // fails: unrolling 200000
  return x + total;
}

int main() {
  try {
    looked_up(1);
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
