// The caller's object cannot be left empty only in part.
#include <graph/graph.hpp>
#include <iostream>
#include <utility>
using graph::Tensor;

struct State {
  Tensor position, speed;
};

[[graph::function]] Tensor take(State& state) {
  const State mine = std::move(state);  // fails: only in part
  state.speed = 0;
  return mine.position;
}

int main() {
  try {
    State state{1, 2};
    take(state);
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
