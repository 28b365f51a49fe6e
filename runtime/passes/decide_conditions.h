#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Makes the condition of a branch, check or `select` a constant where an earlier branch or check has settled it.
bool decide_conditions(ir::Graph& graph);

}  // namespace graph::passes
