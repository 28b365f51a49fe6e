#pragma once

#include <vector>

#include "backends/jit/codegen/code.h"
#include "plan/plan.h"

namespace graph::backends::jit {

/// The metadata that tells the start of a buffer in the arena, or of a slot, from an offset within one.
inline constexpr const char* kBufferStart = "graphlift.buffer";

/// Adds a plan's function, as `abi.h` describes it, to a module. Returns the nodes that it calls back for, by number.
std::vector<const ir::Node*> emit_function(llvm::Module& module, const Target& target, const plan::Plan& plan);

}  // namespace graph::backends::jit
