#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Rewrites a graph into one with the same inputs, results and effects that does less work. Verifies it before and
/// after, so a fault in the tracer or in a pass is an `InternalError` and never reaches a back end.
void optimise(ir::Graph& graph);

}  // namespace graph::passes
