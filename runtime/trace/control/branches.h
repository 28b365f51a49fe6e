#pragma once

#include "graph/staging/control.hpp"
#include "trace/trace.h"

namespace graph::trace {

/// Like `staging::if_`, but a condition on arguments never falls back to the host.
bool branch(Trace& trace, const Scalar& condition, staging::Code then_code, staging::Code else_code);

}  // namespace graph::trace
