#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Moves primitives out of the loops in which their operands do not change. Nothing moves past a condition that could
/// skip it on every iteration, and what is cheaper to redo than to store moves only for a user that does.
bool hoist_invariants(ir::Graph& graph);

}  // namespace graph::passes
