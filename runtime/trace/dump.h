#pragma once

#include "ir/graph.h"

namespace graph::trace {

/// Under `GRAPH_DUMP=FILE`, appends the graph's text to that file.
void dump_if_asked(const ir::Graph& graph);

}  // namespace graph::trace
