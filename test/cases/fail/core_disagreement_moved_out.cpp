// A value without one shape is an error, not a crash, when it is moved into the caller's tensor.
#include <graph/graph.hpp>
#include <iostream>
#include <vector>
using graph::Tensor;

[[graph::function]] void keep(Tensor& out, const Tensor& x) {
  out = sum(x) > 0 ? x * 2 : sum(x);  // fails: f32[2] f32[]
}

int main() {
  try {
    Tensor out;
    keep(out, graph::ones({2}));
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
