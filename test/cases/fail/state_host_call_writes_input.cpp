// A write that the checks cannot see is still not lost in silence.
#include <functional>
#include <graph/graph.hpp>
#include <iostream>
using graph::Tensor;

[[graph::function]] Tensor scaled(const Tensor& x, const double& rate, const std::function<void()>& tick) {
  graph::host_call(tick);  // fails: wrote a tensor or number that the graph function uses
  return x * rate;
}

int main() {
  double rate = 1;
  try {
    scaled(2, rate, [&] { rate = 2; });
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
