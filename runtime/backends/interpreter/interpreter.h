#pragma once

#include <chrono>
#include <functional>

#include "backends/backend.h"

namespace graph::backends::interpreter {

/// Runs each primitive's `evaluate`, as eager code does, and so is the reference for the other back ends. It takes any
/// verified graph, optimised or not.
Backend& backend();

/// Is told of each primitive and its time, and returns whether to go on.
using Stopwatch = std::function<bool(const ir::Node&, std::chrono::steady_clock::duration)>;

/// Runs a graph once on the CPU, and ignores its effects. Returns false if the stopwatch ended the run.
bool run_timed(const ir::Graph& graph, std::span<const Array> inputs, const Stopwatch& stopwatch);

/// Control flow on the host, and each primitive on the accelerator.
std::unique_ptr<Executable> driving(detail::Accelerator& accelerator, std::unique_ptr<ir::Graph> graph, Route route);

}  // namespace graph::backends::interpreter
