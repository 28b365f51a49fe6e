// What a graph changes only in part is lent to each run, or the change would copy all of it. Every way out of the graph
// then gives it back.
#pragma once

#include <span>
#include <vector>

#include "call/traced_call.h"
#include "trace/trace.h"

namespace graph::trace {

/// Returns the leaves of such lists. The graph is complete, and `at_finish` is what its end writes.
std::vector<std::size_t> take_written_lists(Trace& trace, std::span<const ir::Destination> at_finish);

/// Adds large tensors to the call's taken leaves, and to the graph's own inputs.
void take_updated_tensors(ir::Graph& graph, TracedCall& call);

}  // namespace graph::trace
