// One function for each verdict of `graphlift advise`.
#include <graph/graph.hpp>
#include <iostream>
#include <string>

using graph::Tensor;

int solves = 0;

[[graph::function]] Tensor hot_solver(const Tensor& a) {
  ++solves;
  Tensor x = a;
  for (int step = 0; step < 2000; ++step) x = (x + a / x) / 2;
  return x;
}

[[graph::function]] Tensor called_once(const Tensor& x) { return x * 2 + 1; }

[[graph::function]] Tensor large_product(const Tensor& a) { return matmul(a, a); }

[[graph::function]] Tensor retraces(const Tensor& x, const std::string& label) {
  return x * std::stoi(label.substr(12));
}

int main() {
  const Tensor two = graph::tensor({2.0, 3.0}), large = graph::ones({512, 512});
  for (int call = 0; call < 2000; ++call) hot_solver(two);
  called_once(two);
  for (int call = 0; call < 8; ++call) large_product(large);
  for (int call = 0; call < 20; ++call) retraces(two, "</script><b>" + std::to_string(call));
  std::cout << solves << " solves\n";
}
