#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Replaces each convolution and pool of fixed sizes by gathers and products, for a back end that has no code for them.
void spell_out_windows(ir::Graph& graph);

}  // namespace graph::passes
