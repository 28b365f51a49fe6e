// A swap of the caller's vectors copies their values, so an element's `this` would stay behind.
#include <graph/graph.hpp>
#include <iostream>
#include <utility>
#include <vector>

struct Cell {
  double after_swap(std::vector<Cell>& a, std::vector<Cell>& b) const {
    std::swap(a, b);  // fails: whose 'this' could not follow
    return value;
  }
  double value;
};

[[graph::function]] double f(std::vector<Cell>& a, std::vector<Cell>& b) { return a[0].after_swap(a, b); }

int main() {
  std::vector<Cell> a{{1}}, b{{2}};
  try {
    graph::print(f(a, b));
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
