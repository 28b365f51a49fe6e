#pragma once

#include <memory>

#include "ir/graph.h"

namespace graph::ir {

/// The same computation without the prints, host calls and stores that give no result. Its checks report nothing but
/// their line.
std::unique_ptr<Graph> copy_without_effects(const Graph& graph);

/// Turns a `call` into a block that holds a copy of its callee's nodes.
void inline_call(Graph& graph, Node& call);

}  // namespace graph::ir
