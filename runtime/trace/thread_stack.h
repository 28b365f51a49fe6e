#pragma once

#include <cstddef>

#include "graph/staging/control.hpp"

namespace graph::trace {

/// How many bytes of stack the thread has left. Zero on a stack that it does not know, such as a fiber's.
std::size_t stack_left();

/// Tracing and compiling take far more stack than eager code does, so this switches to a large stack when little is
/// left. The thread cannot be cancelled meanwhile.
void with_ample_stack(staging::Callback<void> action);

}  // namespace graph::trace
