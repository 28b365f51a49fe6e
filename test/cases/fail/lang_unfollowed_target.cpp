// A target that cannot be staged is an error for the call that is given it.
#include <functional>
#include <graph/graph.hpp>
#include <iostream>

[[graph::function]] int applied(const std::function<int(int)>& f) {
  return f(1);  // fails: whose target cannot be followed
}

int main() {
  applied([](int n) { return n + 1; });
  try {
    applied([](int n) { return (std::cout << "", n); });
  } catch (const graph::Error& error) {
    graph::print(error.what());
  }
}
