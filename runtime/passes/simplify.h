#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Applies identities that hold for every operand, NaN, infinity and -0 included. No rule looks past an `update` to the
/// tensor it replaced, since a later use of that tensor would turn the update into a copy.
bool simplify(ir::Graph& graph);

}  // namespace graph::passes
