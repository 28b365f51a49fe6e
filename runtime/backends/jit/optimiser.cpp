#include "backends/jit/optimiser.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <string>
#include <vector>

#include "backends/jit/abi.h"
#include "graph/error.hpp"

namespace graph::backends::jit {
namespace {

/// LLVM's time grows faster than a function's size. So a graph with more kernels than this keeps them as private
/// functions, where equal ones, which unrolling makes, are compiled once.
constexpr std::ptrdiff_t kMaxInlinedKernels = 32;
constexpr std::size_t kMaxBlockInstructions = 500;

constexpr const char* kTidy =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)";
constexpr const char* kTidyAfterInlining =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)";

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

void run_pipeline(llvm::Module& module, llvm::TargetMachine& machine) {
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

/// The instruction scheduler's time is quadratic in a block's size. The jump after an empty piece of assembly costs
/// nothing, and unlike a plain one it is not merged away again.
void split_long_blocks(llvm::Function& function) {
  llvm::IRBuilder<> builder(function.getContext());
  llvm::InlineAsm* nothing = llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false), "", "", true);
  std::vector<llvm::Instruction*> cuts;
  for (llvm::BasicBlock& block : function) {
    std::size_t length = 0;
    for (llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
      if (++length % kMaxBlockInstructions == 0) cuts.push_back(&instruction);
    }
  }
  for (llvm::Instruction* cut : llvm::reverse(cuts)) {
    llvm::BasicBlock* head = cut->getParent();
    llvm::BasicBlock* tail = head->splitBasicBlock(cut);
    head->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(head);
    builder.CreateCallBr(nothing, tail, {});
  }
}

}  // namespace

void optimise(llvm::Module& module, llvm::TargetMachine& machine) {
  run_pipeline(module, machine);
  split_long_blocks(*module.getFunction(kEntry));
}

}  // namespace graph::backends::jit
