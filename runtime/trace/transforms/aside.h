#pragma once

#include <functional>
#include <vector>

#include "operands/operand.h"
#include "trace/trace.h"

namespace graph::trace {

/// Code that has been traced, and is no part of the graph.
struct Aside {
  std::vector<ir::Node*> nodes;
  std::vector<ir::Value*> outputs;
  bool is_pure = false;  ///< It gets to its end, and writes nothing that was there before it.
  bool ends = false;     ///< Some path gets to its end.
};

/// Traces code as if under a branch that no run takes, and takes the nodes out again. The code gives the outputs.
Aside trace_aside(Trace& trace, const std::function<std::vector<ops::Operand>()>& code);

/// The graph of those nodes. `inputs` starts with the values that it should take first, and gains the others.
std::unique_ptr<ir::Graph> graph_of(const Aside& aside, std::vector<ir::Value*>& inputs, ir::Location location);

}  // namespace graph::trace
