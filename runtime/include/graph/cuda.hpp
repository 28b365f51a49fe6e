#pragma once

#include "graph/device.hpp"

namespace graph {

/// Has `graph::cuda` be the GPU of that number, and returns it. A process has one GPU, by default number 0, so this
/// throws `Error` once another is in use.
Device cuda_device(int number);

}  // namespace graph
