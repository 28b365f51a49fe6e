// Prints the default back end's name, or why there is none, before `main` and again after it.
#include <unistd.h>

#include <cstdio>
#include <string>

#include "backends/backend.h"
#include "graph/error.hpp"

namespace {

void report() noexcept {
  try {
    std::puts(std::string(graph::backends::default_backend().name()).c_str());
  } catch (const graph::Error& error) {
    std::puts(error.what());
  }
}

// Made before anything that the first report makes, and so destroyed after it.
const struct Late {
  ~Late() { report(); }
} kLate;

const struct Early {
  Early() noexcept {
    if (chdir("/") == 0) report();
  }
} kEarly;

}  // namespace

int main() { return 0; }
