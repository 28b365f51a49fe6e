#pragma once

#include "backends/backend.h"

namespace graph::backends::interpreter {

/// Runs each primitive's `evaluate`, as eager code does, and so is the reference for the other back ends. It takes any
/// verified graph, optimised or not.
Backend& backend();

}  // namespace graph::backends::interpreter
