#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Removes the nodes, results and carries that no effect, graph result or exit depends on. Loops stay, since one that
/// yields nothing may still never end.
bool remove_dead_code(ir::Graph& graph);

}  // namespace graph::passes
