// The reverse transform on a graph. The backward pass retraces the path that the forward one took, which that leaves on
// stacks: which jump led to each join, and which ended each trip of a loop.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "ir/graph.h"

namespace graph::autodiff {

/// Appends to a region the backward pass of its nodes from `first` on, and returns the cotangents of the inputs, which
/// are defined before these. No jump leads out of the nodes. `cotangents` are those of the outputs.
std::vector<ir::Value*> append_backward_pass(ir::Graph& graph, ir::Region& region, std::size_t first,
                                             std::span<ir::Value* const> inputs, std::span<ir::Value* const> outputs,
                                             std::span<ir::Value* const> cotangents, ir::Location location);

/// A graph that takes the inputs of this one, and then the cotangents of the results that can have one. It computes the
/// values again, without effects, and gives the cotangents of the inputs that are wanted. No pass has run on either.
/// It ignores the cotangents of the results that are `unused`.
std::unique_ptr<ir::Graph> backward_graph(const ir::Graph& forward, const std::vector<bool>& wanted,
                                          const std::vector<bool>& unused = {});

}  // namespace graph::autodiff
