#pragma once

#include <functional>

namespace graph::backends {

/// Calls `open` with the number of the GPU that the program has chosen. Unless that throws, the choice is final.
void open_chosen_gpu(const std::function<void(int)>& open);

}  // namespace graph::backends
