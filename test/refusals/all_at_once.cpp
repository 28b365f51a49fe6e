// One run gives all of a function's refusals, but none that only follows from another.
#include <chrono>
#include <fstream>
#include <graph/graph.hpp>
#include <iostream>
using graph::Tensor;

int calls = 0;
void count() { ++calls; }
int or_one(int n) { return n ?: 1; }

// clang-format off
[[graph::function]] int checks_and_rules(const Tensor& x, const int& n) {
  count();                  // refused: graph-hidden-side-effect
  std::cout << x << '\n';   // refused: graph-host-side-effect
  const_cast<int&>(n) = 1;  // refused: graph-unsupported
  const_cast<int&>(n) = 2;  // refused: graph-unsupported
  return or_one(n);         // refused: graph-unsupported
}

[[graph::function]] int inside_refused_constructs(int n, ...) {  // refused: graph-unsupported
  try {                                                          // refused: graph-unsupported
    n = n ?: 2;                                                  // refused: graph-unsupported
  } catch (...) {
    throw;
  }
  return n ?:  // refused: graph-unsupported
           or_one(n);  // refused: graph-unsupported
}

void write_to(std::ostream& out, double value) { out << value; }
void hand_on(std::ostream& out, double value) { write_to(out, value); }

[[graph::function]] double only_the_cause(std::ofstream& log, double value) {
  const auto start = std::chrono::steady_clock::now();  // refused: graph-host-side-effect
  hand_on(log, value);                                  // refused: graph-host-side-effect
  return value + start.time_since_epoch().count();
}
// clang-format on
