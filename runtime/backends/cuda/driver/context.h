// The GPU: the one that `cuda_device` chose. All work goes to one stream, in the order in which the host asks for it.
#pragma once

#include <cstdint>

#include "backends/cuda/driver/driver.h"

namespace graph::backends::gpu {

struct Gpu {
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  int architecture = 0;  ///< 90 for sm_90.
  int multiprocessors = 0;
  bool has_conditional_nodes = false;
  bool cooperates = false;  ///< Whether a kernel's blocks can wait for one another, also inside a conditional node.
};

/// Throws `Error` when there is none.
const Gpu& the_gpu();

/// Makes the GPU's context this thread's for as long as it lives, and then gives back the program's own.
class Current {
 public:
  Current();
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();
};

/// For a destructor, which can do nothing about a failure. The driver may have shut down, as the process exits.
template <class Release>
void release_quietly(Release release) noexcept {
  try {
    const Current current;
    release(driver());
  } catch (...) {  // NOLINT(bugprone-empty-catch)
  }
}

struct Grid {
  unsigned blocks = 1, threads = 1;
  bool is_cooperative = false;
};

/// For a kernel whose threads stride over this many items.
Grid grid_for(std::int64_t items);
/// A block for each of some pieces of work, whose threads stride over its items.
Grid block_each(std::int64_t pieces, std::int64_t items);

// These need a `Current`. Every kernel has one parameter.
/// A cooperative grid, cut down to the blocks that the GPU holds at once.
Grid resident(CUfunction kernel, Grid wanted);
void launch(CUfunction kernel, Grid grid, const void* parameter);
void wait_for_gpu();

}  // namespace graph::backends::gpu
