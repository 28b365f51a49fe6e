// A graph cannot let a tensor choose which vector a reference points into.
#include <graph/graph.hpp>
#include <iostream>
#include <utility>
#include <vector>
using graph::Tensor;

[[graph::function]] Tensor first(const Tensor& x) {
  std::vector<Tensor> a{x}, b{x * 10};
  const Tensor& element = a[0];
  if (x > 0) std::swap(a, b);
  return element;  // fails: reference could not follow its element
}

int main() {
  try {
    first(1);
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
