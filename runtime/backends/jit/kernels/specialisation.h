#pragma once

#include "ir/graph.h"

namespace graph::backends::jit {

/// Replaces calls of the library with what is quicker for their shapes and their place in the graph:
///
/// - a few positions at one end of an `argsort` are selected, and nothing is sorted;
/// - a small `solve` or `cholesky` is spelt out in arithmetic;
/// - a matrix that a loop solves with on every trip is factorised once, before the loop.
void specialise_calls(ir::Graph& graph);

}  // namespace graph::backends::jit
