// A thrown value is made on the host, where a destructor in the graph cannot see its writes.
#include <graph/graph.hpp>
#include <iostream>

struct Report {
  const int& steps;
  ~Report() { graph::print(steps); }
};

[[graph::function]] void f(const graph::Tensor& x) {
  int steps = x.item<int>();
  const Report report{steps};
  if (x > 0) throw steps++;  // fails: the operand of this throw wrote something
}

int main() {
  try {
    f(1);
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n';
  } catch (int) {
  }
}
