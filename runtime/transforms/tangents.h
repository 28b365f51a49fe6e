// Forward mode on a graph. Each value's tangent is computed beside it and travels with it, so nothing is stored.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ir/graph.h"

namespace graph::autodiff {

/// Adds tangents to a region's nodes from `first` on, out of which no jump leads, and returns those of the outputs. The
/// inputs and their tangents are defined before the nodes.
std::vector<ir::Value*> add_tangents(ir::Graph& graph, ir::Region& region, std::size_t first,
                                     std::span<ir::Value* const> inputs, std::span<ir::Value* const> tangents,
                                     std::span<ir::Value* const> outputs, ir::Location location);

}  // namespace graph::autodiff
