#pragma once

#include <string>

#include "backends/cuda/codegen/launches.h"

namespace graph::backends::gpu {

struct KernelText {
  std::string source;
  std::size_t arena_bytes = 0;  ///< None if the arena is in shared memory.
};

/// With `tells_host`, each block leaves the position in the mailbox, and sets no conditional node. With
/// `serves_many_sizes`, what has to be a constant is large enough for any size.
KernelText write_kernels(const Launches& launches, Places& places, bool tells_host, bool serves_many_sizes);

std::string kernel_name(std::size_t kernel);

}  // namespace graph::backends::gpu
