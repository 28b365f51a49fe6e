#pragma once

#include <llvm/IR/Function.h>

#include "backends/jit/codegen/code.h"

namespace graph::backends::jit {

/// Whether the function has a loop inside a loop, and the CPU's vectors are wide enough to gain from `run_ahead`.
bool may_run_ahead(llvm::Function& function, const Target& target);

/// Vectorises scalar code across the trips of an outer loop, as in `for (i...) { x = c[i]; while (...) ...; }`.
///
/// A vector copy of an `IndependentLoop` advances its carries for this trip and the next ones, one in each lane. A lane
/// stops before the trip on which it would leave. The scalar loop then starts from its lane's carries, so every exit,
/// check and write happens as it did. The copy runs only while the current trip's lane does, so it always ends.
/// Returns whether it found such a loop.
bool run_ahead(llvm::Function& function, const Target& target);

}  // namespace graph::backends::jit
