#include "aot/frontend.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Tooling/Tooling.h>

#include "graph/error.hpp"

namespace graphlift::aot {
namespace {

class Translation final : public clang::EmitLLVMOnlyAction {
 public:
  Translation(llvm::LLVMContext& context, std::unique_ptr<llvm::Module>& module)
      : EmitLLVMOnlyAction(&context), module_(module) {}

 private:
  void EndSourceFileAction() override {
    EmitLLVMOnlyAction::EndSourceFileAction();
    module_ = takeModule();
  }

  std::unique_ptr<llvm::Module>& module_;
};

}  // namespace

std::unique_ptr<llvm::Module> translate(const std::string& glue, llvm::LLVMContext& context,
                                        llvm::TargetMachine& machine) {
  const std::vector<std::string> flags{"--target=" + machine.getTargetTriple().str(),
                                       "--no-default-config",
                                       "-std=c++20",
                                       "-w",
                                       "-nostdinc",
                                       "-O3",
                                       "-Xclang",
                                       "-disable-llvm-passes",
                                       "-fPIC",
                                       "-fwrapv",
                                       "-ffp-contract=off",
                                       "-fno-math-errno",
                                       "-fno-exceptions",
                                       "-fno-rtti",
                                       "-fno-stack-protector",
                                       "-fno-strict-aliasing",
                                       "-fbracket-depth=4096"};
  std::unique_ptr<llvm::Module> module;
  auto action = std::make_unique<Translation>(context, module);
  if (!clang::tooling::runToolOnCodeWithArgs(std::move(action), kFreestanding + glue, flags, "glue.cpp") || !module)
    throw graph::InternalError("the code around the graph does not compile");
  // The machine's own then apply.
  for (llvm::Function& function : *module) {
    for (const char* name : {"target-cpu", "target-features", "tune-cpu"}) function.removeFnAttr(name);
  }
  return module;
}

}  // namespace graphlift::aot
