#pragma once

#include <memory>
#include <span>

#include "ir/graph.h"

namespace graph::backends::gpu {

/// A copy of an optimised graph for inputs of these types, in which no size is open. Null unless those types decide
/// every size: one may also depend on a value, on the path or on the trip.
std::unique_ptr<ir::Graph> specialised(const ir::Graph& graph, std::span<const ir::Type> inputs);

}  // namespace graph::backends::gpu
