#pragma once

#include "backends/jit/codegen/code.h"
#include "ir/graph.h"

namespace graph::backends::jit {

/// A reduction along short rows that are made by broadcasting, such as the distances between two sets of points,
/// spends most of its time in folding lanes. This transposes the small operands, so that each lane has its own result.
void turn_pairwise_reductions(ir::Graph& graph, const Target& target);

}  // namespace graph::backends::jit
