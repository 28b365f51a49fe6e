#pragma once

#include <cstdint>
#include <memory>

#include "ir/graph.h"

namespace graph::batching {

inline constexpr std::int64_t kLargestScalarised = 36;

/// The same graph with a value for each element of its small tensors. Once that is batched, neighbours in memory are
/// one element of neighbouring items, so every op fills its vectors. The graph has no stacks, and only its inputs are
/// open. The passes have work to do on the result.
std::unique_ptr<ir::Graph> scalarise(const ir::Graph& graph);

}  // namespace graph::batching
