#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Moves the constants to the top of the graph and merges those with equal bits. Later passes can then tell equal
/// constants by identity, and use any of them anywhere.
bool pool_constants(ir::Graph& graph);

}  // namespace graph::passes
