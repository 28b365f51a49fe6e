#pragma once

#include <span>
#include <vector>

#include "trace/trace.h"

namespace graph::trace {

/// A list of the caller's that a graph changes is moved into each run, or a push would copy all of it. This makes every
/// way out of a complete graph put such lists back, and returns their leaves. `at_finish` is what its end writes.
std::vector<std::size_t> take_written_lists(Trace& trace, std::span<const ir::Destination> at_finish);

}  // namespace graph::trace
