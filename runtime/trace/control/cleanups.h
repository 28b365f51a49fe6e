// Destructors of locals, which are traced once for each way out of their block.
#pragma once

#include <cstddef>

#include "trace/trace.h"

namespace graph::trace {

/// Runs, the latest first, those of the locals that were made while more than `depth` scopes were open.
void run_cleanups(Trace& trace, std::size_t depth);

}  // namespace graph::trace
