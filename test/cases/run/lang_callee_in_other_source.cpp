// A graph function that another source defines joins the caller's graph, with the globals that it reads.
// traces: stepped <= 1
#include <graph/graph.hpp>
using graph::print, graph::Tensor;

[[graph::function]] Tensor halved(const Tensor& x, int& steps);
void set_floor(int value);

[[graph::function]] Tensor stepped(const Tensor& x) {
  int steps = 0;
  const Tensor rest = halved(x, steps);
  return rest * 100 + steps;
}

int main() {
  print(stepped(40));
  set_floor(9);
  print(stepped(40));
}
