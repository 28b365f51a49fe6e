// The ops that the JIT leaves to an eager kernel. In an object, each calls a routine of `freestanding/`.
#pragma once

#include <string>

#include "aot/bounds.h"
#include "plan/plan.h"

namespace graphlift::aot {

struct RoutineCall {
  /// Statements that can use `run`, `values` as `call_back` has them, and `scratch`. They may return false.
  std::string text;
  double scratch_bytes = 0;
};

/// Refuses the graph if no routine computes the node.
RoutineCall call_routine(const graph::plan::Plan& plan, const Bounds& bounds, const graph::ir::Node& node,
                         int vector_bytes);

}  // namespace graphlift::aot
