// The report shows that this ran as a graph, though the program never gets to `exit`.
#include <cstdlib>
#include <exception>
#include <graph/graph.hpp>
#include <iostream>

graph::Tensor quotient(const graph::Tensor& x) noexcept { return 1 / x; }

[[graph::function]] graph::Tensor f(const graph::Tensor& x) { return quotient(x); }

int main() {
  std::set_terminate([] {
    std::cout << "terminated\n" << std::flush;
    std::_Exit(0);
  });
  graph::print(f(1));
  graph::print(f(0));
}
