#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace graphlift::aot {

/// The text of `freestanding/`.
extern const char* const kFreestanding;

/// Has Clang translate that and the glue, without optimising them.
std::unique_ptr<llvm::Module> translate(const std::string& glue, llvm::LLVMContext& context,
                                        llvm::TargetMachine& machine);

}  // namespace graphlift::aot
