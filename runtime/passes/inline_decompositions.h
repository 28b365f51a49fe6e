#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Replaces each call by its callee, and each op that has a decomposition by that. It needs the names of open
/// dimensions, and so comes first.
void inline_decompositions(ir::Graph& graph);

/// Replaces each `einsum` by transposes and a `matmul`. It needs no names.
void spell_out_einsums(ir::Graph& graph);

}  // namespace graph::passes
