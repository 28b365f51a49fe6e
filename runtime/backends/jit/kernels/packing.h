#pragma once

#include "backends/jit/kernels/tiling.h"
#include "ir/graph.h"

namespace graph::backends::jit {

/// Where a loop multiplies by a matrix that it does not change, copies that into panels once, before the loop. The
/// product reads the copy through a view with the old shape, so the graph means the same.
void pack_invariant_operands(ir::Graph& graph, const Target& target);

/// Whether a right operand is such a view.
bool is_packed(const ir::Value* right, const Tiling& tiling);

}  // namespace graph::backends::jit
