#pragma once

#include "backends/jit/codegen/code.h"
#include "ir/graph.h"

namespace graph::backends::jit {

/// A product's vectors run along the rows of its result, so ten columns leave many lanes idle. This rewrites such a
/// product so that they run along its left operand instead.
void turn_narrow_products(ir::Graph& graph, const Target& target);

}  // namespace graph::backends::jit
