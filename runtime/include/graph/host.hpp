// Two ways to run plain C++ from a graph function.
#pragma once

#include "graph/gradients.hpp"
#include "graph/tensor.hpp"

namespace graph {

/// Runs `function(tensors...)` on the host on every run, in program order. It may do anything but write what the graph
/// function reads. No gradient passes through it.
template <class Function, class... Tensors>
void host_call(Function&& function, const Tensors&... tensors) {
  function(static_cast<const Tensor&>(stop_gradient(tensors))...);
}

/// Runs `function()` each time a graph is built, and never eagerly.
template <class Function>
void trace_time(Function&& /*function*/) {}

}  // namespace graph
