#pragma once

#include <memory>

#include "backends/backend.h"

namespace graph::backends::gpu {

/// Takes a graph whose einsums and windows have been spelt out.
std::unique_ptr<Executable> make_executable(std::unique_ptr<ir::Graph> graph);

}  // namespace graph::backends::gpu
