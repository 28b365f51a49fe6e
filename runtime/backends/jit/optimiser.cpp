#include "backends/jit/optimiser.h"

#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <string>

#include "graph/error.hpp"

namespace graph::backends::jit {
namespace {

/// LLVM's time grows faster than a function's size. So a graph with more kernels than this keeps them as private
/// functions, where equal ones, which unrolling makes, are compiled once.
constexpr std::ptrdiff_t kMaxInlinedKernels = 32;

constexpr const char* kTidy =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)";
constexpr const char* kTidyAfterInlining = "function(sroa,early-cse<memssa>,simplifycfg)";

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, const std::string& pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) throw InternalError(toString(std::move(error)));
  passes.run(module, modules);
}

}  // namespace

void optimise(llvm::Module& module, llvm::TargetMachine& machine) {
  const auto kernels = std::ranges::count_if(module, [](const llvm::Function& each) { return each.hasLocalLinkage(); });
  if (kernels == 0 || kernels > kMaxInlinedKernels) {
    run_passes(module, machine, std::string("mergefunc,") + kTidy);
    return;
  }
  for (llvm::Function& function : module) {
    if (function.hasLocalLinkage()) function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  run_passes(module, machine, std::string(kTidy) + ",always-inline," + kTidyAfterInlining);
}

}  // namespace graph::backends::jit
