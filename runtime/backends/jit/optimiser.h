#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace graph::backends::jit {

/// Tidies what `emit_function` made. The loops are already vectorised and blocked, so a few cheap passes do.
void optimise(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace graph::backends::jit
