// A loop that only a tensor ends may grow a tensor only by concat, also when the test is in its body.
#include <graph/graph.hpp>
#include <iostream>
#include <vector>
using graph::Tensor;

[[graph::function]] Tensor grown(Tensor trail) {
  while (true) {  // fails: trail f32[1] f32[3]
    trail = pad(trail, 1) + 1;
    if (sum(trail) > 5) break;
  }
  return trail;
}

int main() {
  try {
    grown(graph::ones({1}));
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
