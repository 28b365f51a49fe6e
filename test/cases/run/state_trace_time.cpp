// trace_time runs once for each trace, however often that trace visits it, and never eagerly.
#include <cstdlib>
#include <graph/graph.hpp>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

int at_top = 0, in_loop = 0, rows = 0;

[[graph::function]] Tensor weigh(Tensor x, const std::vector<Tensor>& weights) {
  graph::trace_time([&] {
    ++at_top;
    rows += static_cast<int>(x.shape(0));
  });
  while (sum(x) < 10) {
    graph::trace_time([] { ++in_loop; });
    x += 1;
  }
  for (std::size_t i = 0; i < weights.size(); ++i) x *= weights[i];
  return x;
}

int main() {
  print(weigh(tensor({1}), {2, 3}), weigh(tensor({20}), {1, 1}), weigh(tensor({1, 2}), {2, 3}));
  const char* eager = std::getenv("GRAPH_EAGER");
  const int traces = eager != nullptr && *eager == '1' ? 0 : 2;
  print(at_top == traces, in_loop == traces, 2 * rows == 3 * traces);
}
