// An op that fails in a `noexcept` function ends the program, before the callers' destructors.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <graph/graph.hpp>
#include <iostream>
using graph::print, graph::tensor, graph::Tensor;

struct Guard {
  ~Guard() { print("destroyed"); }
};

Tensor at(const Tensor& x, const Tensor& i) noexcept { return x[i]; }

[[graph::function]] Tensor pick(const Tensor& x, const Tensor& i, const Tensor& j) {
  const Guard guard;
  const Tensor first = at(x, i);
  return first + x[j];
}

int main() {
  std::set_terminate([] {
    print("terminate", std::current_exception() != nullptr);
    std::cout.flush();
    std::_Exit(0);
  });
  const Tensor x = tensor({1, 2});
  print(pick(x, 0, 1));
  try {
    pick(x, 0, 5);
  } catch (const graph::Error&) {
    print("caught");
  }
  std::cout.flush();
  // This process has to live to write its report, so a child makes the call that ends it.
  if (fork() != 0) return wait(nullptr) < 0;
  try {
    pick(x, 5, 0);
  } catch (const graph::Error&) {
    print("caught");
  }
}
