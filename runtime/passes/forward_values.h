#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Replaces the uses of a result or a loop carry that is the same value on every edge.
bool forward_values(ir::Graph& graph);

}  // namespace graph::passes
