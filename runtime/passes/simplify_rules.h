// The two families of rules behind `simplify`.
#pragma once

#include "ir/graph.h"
#include "passes/rewriter.h"

namespace graph::passes {

ir::Value* simplify_elementwise(const ir::Node& node, Rewriter& rewriter);
/// For the primitives that only move elements.
ir::Value* simplify_layout(const ir::Node& node, Rewriter& rewriter);

}  // namespace graph::passes
