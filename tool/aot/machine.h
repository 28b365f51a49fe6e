#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace graphlift::aot {

/// An empty `target` is this machine's, and an empty `cpu` any of that architecture. Throws `Misuse` for unknown ones.
std::unique_ptr<llvm::TargetMachine> machine_for(const std::string& target, const std::string& cpu);

}  // namespace graphlift::aot
