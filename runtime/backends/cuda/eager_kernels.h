// Launching the kernels of `device/eager.cuh`.
#pragma once

#include "backends/cuda/device/shared.h"
#include "backends/cuda/driver/context.h"
#include "graph/dtype.hpp"

namespace graph::backends::gpu {

/// Compiles the dtype's kernels on first use. Needs a `Current`.
void launch_eager(const char* kernel, DType dtype, Grid grid, const Arguments& arguments);

}  // namespace graph::backends::gpu
