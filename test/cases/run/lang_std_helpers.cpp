// std::max, min, clamp, swap, exchange and tie work on staged numbers.
// traces: euclid <= 1
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <graph/graph.hpp>
#include <tuple>
#include <utility>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] int euclid(const Tensor& pair) {
  int a = std::abs(pair[0].item<int>()), b = std::abs(pair[1].item<int>());
  if (a < b) std::swap(a, b);
  int widest = 0, s = 1, t = 0;
  while (b != 0) {
    int q = a / b;
    widest = std::max(widest, q);
    a = std::exchange(b, a % b);
    std::tie(s, t) = std::pair(t, s - q * t);
  }
  print(widest, std::clamp(s, -2, 2), std::min(s, t));
  return a;
}

int main() {
  print(euclid(tensor({240, 46})));
  print(euclid(tensor({-21, 34})));
  print(euclid(tensor({0, 5})));
}
