#pragma once

#include "ir/graph.h"

namespace graph::backends::jit {

/// Unrolls the loops that make a few trips, known beforehand, and only add to large tensors element by element, as one
/// over the taps of a filter does. Their trips then fuse into one pass over memory.
void unroll_accumulations(ir::Graph& graph);

}  // namespace graph::backends::jit
