// An error names the line of the operation, not of the statement's start.
#include <graph/graph.hpp>
#include <iostream>
#include <vector>
using graph::Tensor;

[[graph::function]] Tensor mixed(const Tensor& x) {
  return sum(x) +
         sum(x * 2) *
             dot(x, graph::ones({5})) +  // fails: dot
         sum(x);
}

int main() {
  try {
    mixed(graph::ones({2}));
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
