#pragma once

#include <memory>

#include "ir/graph.h"

namespace graph::ir {

/// The same computation without prints, host calls and stores. Its checks report nothing but their line.
std::unique_ptr<Graph> copy_without_effects(const Graph& graph);

}  // namespace graph::ir
