#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Removes nesting that need not be: code that cannot be reached, loops that never repeat, blocks that no jump needs,
/// the one arm of a branch that goes on, and branches that only choose between numbers.
bool flatten_regions(ir::Graph& graph);

}  // namespace graph::passes
