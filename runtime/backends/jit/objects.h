#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace graph::backends::jit {

using MachineFactory = llvm::function_ref<std::unique_ptr<llvm::TargetMachine>()>;

/// Compiles an optimised module to object files, packed into one string. A large module is shared among the threads,
/// each of which gets a machine of its own and makes one of the files.
std::string compile_objects(llvm::Module& module, llvm::TargetMachine& machine, MachineFactory make_machine);
std::vector<std::string_view> unpack_objects(std::string_view packed);

}  // namespace graph::backends::jit
