#pragma once

#include <vector>

#include "aot/bounds.h"

namespace graphlift::aot {

/// The loops whose trips add to a stack.
Loops loops_that_save(const graph::ir::Graph& graph);

/// The most entries that each stack holds at once. Refuses a graph that pushes in a loop without a bound.
std::vector<double> find_stack_depths(const graph::ir::Graph& graph, const Bounds& bounds);

}  // namespace graphlift::aot
