// The graph cannot take back a move once the host has changed what was left.
#include <graph/graph.hpp>
#include <iostream>
#include <utility>
#include <vector>

std::vector<double> queue{1, 2};

[[graph::function]] double drain(std::vector<double>& given) {
  const std::vector<double> mine = std::move(given);
  graph::host_call([] { queue.push_back(3); });  // fails: its function changed a size
  return mine[0];
}

int main() {
  try {
    graph::print(drain(queue));
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  }
}
