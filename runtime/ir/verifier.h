#pragma once

#include "ir/graph.h"

namespace graph::ir {

/// Throws `InternalError`, naming the node and its source line, unless the graph keeps the rules of `ir/graph.h`.
void verify(const Graph& graph);

}  // namespace graph::ir
