// A staged number divides by zero.
#include <graph/graph.hpp>
#include <iostream>
#include <vector>
using graph::Tensor;

[[graph::function]] int share(const Tensor& people) {
  return 12 / people.item<int>();  // fails: division by zero
}

int main() {
  try {
    share(0);
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
