#pragma once

#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "backends/jit/abi.h"
#include "backends/jit/generate.h"
#include "backends/jit/map.h"
#include "plan/plan.h"

namespace graph::backends::jit {

/// A graph's machine code, loaded into this process.
struct NativeCode {
  Entry entry = nullptr;
  std::vector<const ir::Node*> callbacks;  ///< By their numbers.
  std::map<const ir::Node*, std::unique_ptr<Map>> maps;
  std::shared_ptr<void> memory;  ///< Unloads the code when it is let go.
};

/// Plans and compiles for this CPU, or for the one that `GRAPH_JIT_CPU` names. Thread-safe.
std::pair<plan::Plan, NativeCode> compile_graph(std::unique_ptr<ir::Graph> graph, RunningAhead ahead);

}  // namespace graph::backends::jit
