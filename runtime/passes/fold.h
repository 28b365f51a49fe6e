#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Computes what constants decide: primitives of modest size, branches, and checks that hold. A tensor of one repeated
/// element is kept as a `broadcast`, which costs no memory. Like every pass, returns whether it changed anything.
bool fold(ir::Graph& graph);

}  // namespace graph::passes
