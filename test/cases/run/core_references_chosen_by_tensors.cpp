// A reference that a tensor condition chooses reads and writes its target, also later.
// traces: route <= 1
#include <algorithm>
#include <graph/graph.hpp>
using graph::print, graph::Tensor;

Tensor& larger(Tensor& a, Tensor& b) {
  if (a < b) return b;
  return a;
}

[[graph::function]] void route(const Tensor& x) {
  int low = 0, middle = 0, high = 0;
  int& bin = x < 0 ? low : x < 5 ? middle : high;
  bin += 3;
  const int& most = std::max(low, high);
  high += 1;
  Tensor a = x, b = 4;
  larger(a, b) *= 10;
  print(low, middle, high, most, a, b);
}

int main() {
  for (int x : {-1, 2, 7}) route(x);
}
