#pragma once

#include <memory>
#include <vector>

#include "backends/jit/codegen/code.h"
#include "plan/plan.h"

namespace llvm {
class TargetMachine;
}

namespace graph::backends::jit {

/// See `batching/run_ahead.h`.
enum class RunningAhead : std::uint8_t { never, in_lanes, on_threads };

struct Generated {
  Target target;
  plan::Plan plan;
  std::vector<const ir::Node*> callbacks;  ///< By their numbers.
};

/// Plans a graph for a machine, and adds its function to an empty module. `graphlift compile` uses it too.
Generated generate(std::unique_ptr<ir::Graph> graph, llvm::Module& module, llvm::TargetMachine& machine,
                   RunningAhead ahead);

/// What every generated function has.
void set_attributes(llvm::Function& function);

}  // namespace graph::backends::jit
