#pragma once

#include <span>

#include "ir/collective.h"

namespace graph::trace {

/// Performs a node in a run. One that reports its failure leaves the exception for the nodes that follow it.
void run_collective(const ir::Node& node, std::span<const ir::Array> operands, std::span<ir::Array> results);

}  // namespace graph::trace
