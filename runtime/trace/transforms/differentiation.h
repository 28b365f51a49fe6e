#pragma once

namespace graph::trace {

/// Whether this thread is tracing a function of which it will take a derivative in reverse mode.
bool is_in_gradient();

}  // namespace graph::trace
