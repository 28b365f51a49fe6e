#pragma once

#include "backends/backend.h"

namespace graph::backends::interpreter {

/// Runs each primitive's `evaluate`, as eager code does, and so is the reference for the other back ends. It takes any
/// verified graph, optimised or not.
Backend& backend();

/// Control flow on the host, and each primitive on the accelerator.
std::unique_ptr<Executable> driving(detail::Accelerator& accelerator, std::unique_ptr<ir::Graph> graph, Route route);

}  // namespace graph::backends::interpreter
