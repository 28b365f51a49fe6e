#pragma once

#include <memory>
#include <vector>

#include "backends/jit/abi.h"
#include "plan/plan.h"

namespace graph::backends::jit {

/// A graph's machine code, loaded into this process.
struct NativeCode {
  Entry entry = nullptr;
  std::vector<const ir::Node*> callbacks;  ///< By their numbers.
  std::shared_ptr<void> memory;            ///< Unloads the code when it is let go.
};

/// Compiles for this CPU, or for the one that `GRAPH_JIT_CPU` names. Thread-safe.
NativeCode compile_plan(const plan::Plan& plan);

}  // namespace graph::backends::jit
