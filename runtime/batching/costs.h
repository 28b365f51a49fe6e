// Guesses, in cycles, at what one item's nodes take.
#pragma once

#include <span>

#include "batching/divergence.h"

namespace graph::batching {

double cycles_alone(std::span<ir::Node* const> nodes);
/// When batched with enough others to fill vectors of that size.
double cycles_in_lanes(std::span<ir::Node* const> nodes, const Divergence& divergence, int vector_bytes);

}  // namespace graph::batching
