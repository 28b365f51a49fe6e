#pragma once

#include "backends/jit/codegen/code.h"

namespace llvm {
class TargetMachine;
}

namespace graph::backends::jit {

/// Tidies what `emit_function` made. The loops are already vectorised and blocked, so a few cheap passes do.
void optimise(llvm::Module& module, llvm::TargetMachine& machine, const Target& target);

}  // namespace graph::backends::jit
