#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Rewrites a graph into one with the same inputs, results and effects that does less work. Verifies it before and
/// after, so a fault in the tracer or in a pass is an `InternalError` and never reaches a back end. A graph that may be
/// exported `keeps_einsums`.
void optimise(ir::Graph& graph, bool keeps_einsums = false);

}  // namespace graph::passes
