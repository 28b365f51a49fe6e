#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Replaces a primitive by an equal one that is visible there.
bool merge_subexpressions(ir::Graph& graph);

}  // namespace graph::passes
