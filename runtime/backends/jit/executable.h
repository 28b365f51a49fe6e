#pragma once

#include <memory>

#include "backends/backend.h"
#include "backends/jit/generate.h"

namespace graph::backends::jit {

/// Plans a graph and compiles it to machine code.
std::unique_ptr<Executable> make_executable(std::unique_ptr<ir::Graph> graph,
                                            RunningAhead ahead = RunningAhead::on_threads);

}  // namespace graph::backends::jit
