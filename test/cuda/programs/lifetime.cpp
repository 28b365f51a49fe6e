// Chooses a GPU, and goes on using it where the driver is out of reach: after `fork`, and as the process exits.
#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <graph/graph.hpp>
#include <iostream>

#include "cuda/stand_in/controls.h"

using graph::Tensor;

namespace {

[[graph::function]] Tensor doubled_sum(const Tensor& x) { return sum(x * 2); }

/// It is older than the driver, and so is destroyed after that has shut down.
struct Late {
  Late() = default;
  Late(const Late&) = delete;
  Late& operator=(const Late&) = delete;
  ~Late() { graph::print("at exit", doubled_sum(x), doubled_sum(narrow(x, 0, 0, 500)), (x + 2)[7]); }

  Tensor x;
} late;

void show_error(const auto& action) {
  try {
    action();
  } catch (const graph::Error& error) {
    std::cout << error.what() << '\n' << std::flush;
  }
}

}  // namespace

int main() {
  show_error([] { graph::cuda_device(2); });
  late.x = graph::ones({1000}).to(graph::cuda_device(1));
  // A limit that leaves room for what the program uses must not stop the stand-in.
  const rlimit limit{rlim_t{8} << 30, rlim_t{8} << 30};
  setrlimit(RLIMIT_AS, &limit);
  const auto controls =
      reinterpret_cast<decltype(&stand_in_controls)>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "stand_in_controls"));
  std::cout << late.x.device() << " is GPU " << controls()->gpu << '\n';
  show_error([] { graph::cuda_device(0); });
  std::cout << doubled_sum(late.x) << '\n' << std::flush;
  if (fork() == 0) {
    show_error([] { doubled_sum(late.x); });
    _exit(0);
  }
  wait(nullptr);
}
