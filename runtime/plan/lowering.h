#pragma once

#include "ir/graph.h"

namespace graph::plan {

/// Rewrites the cases that no back end should need special code for:
///
/// - a reduction or a product over an empty axis becomes a constant;
/// - a product that is a list of dot products, or is tiny, becomes a `multiply` and a `reduce_sum`, which fuse;
/// - a `concat` of many tensors becomes a chain of `update`s, so that no step has more than a few operands.
void lower(ir::Graph& graph);

}  // namespace graph::plan
