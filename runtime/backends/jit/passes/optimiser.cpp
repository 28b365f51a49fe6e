#include "backends/jit/passes/optimiser.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Target/TargetMachine.h>

#include <iterator>
#include <string>
#include <vector>

#include "backends/jit/abi.h"
#include "backends/jit/passes/exact_division.h"
#include "backends/jit/passes/index_checks.h"
#include "backends/jit/passes/nan_signs.h"
#include "backends/jit/passes/run_ahead.h"
#include "backends/jit/passes/unchecked_loops.h"
#include "graph/error.hpp"

namespace graph::backends::jit {
namespace {

/// LLVM's time grows faster than a function's size. So a graph with more kernels than this keeps them as private
/// functions, where equal ones, which unrolling makes, are compiled once.
constexpr std::ptrdiff_t kMaxInlinedKernels = 32;
/// For the same reason, only the kernels are optimised in a graph with more branches than this.
constexpr std::size_t kMaxOptimisedBlocks = 4096;
constexpr std::size_t kMaxBlockInstructions = 500;
/// The passes for scalar loops go over the whole function.
constexpr unsigned kMaxInstructionsForLoops = 20000;

constexpr const char* kTidy =
    "function(early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)";
constexpr const char* kTidyAfterInlining =
    "function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)";

/// What a C++ compiler does to loops over elements. Kernels are vector code already, so this comes before they are
/// inlined.
constexpr const char* kScalarLoops =
    "simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(licm,loop-rotate),gvn,instcombine<no-verify-fixpoint>,"
    "simplifycfg,loop-mssa(licm),loop-vectorize,loop-load-elim,instcombine<no-verify-fixpoint>";

void verify(const llvm::Module& module) {
  std::string faults;
  llvm::raw_string_ostream out(faults);
  if (llvm::verifyModule(module, &out)) throw InternalError("the JIT made invalid code: " + faults);
}

/// A function marked `optnone` is left alone.
template <class Unit>
void run_passes(Unit& unit, llvm::TargetMachine& machine, const std::string& pipeline) {
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::OptNoneInstrumentation skipping(false);
  skipping.registerCallbacks(callbacks);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, {}, {}, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  llvm::PassManager<Unit> passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) throw InternalError(toString(std::move(error)));
  if constexpr (std::is_same_v<Unit, llvm::Module>) {
    passes.run(unit, modules);
  } else {
    passes.run(unit, functions);
  }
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

/// Where a select chooses between converted floats, LLVM takes it for a minimum or maximum and turns its comparison
/// round, which gives the other zero. It does not look through a fence.
void fence_float_casts(llvm::Module& module) {
  std::vector<llvm::Instruction*> casts;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(instruction)) casts.push_back(&instruction);
    }
  }
  for (llvm::Instruction* cast : casts) {
    llvm::CallInst* fence = llvm::IRBuilder<>(cast->getNextNode()).CreateArithmeticFence(cast, cast->getType());
    cast->replaceAllUsesWith(fence);
    fence->setArgOperand(0, cast);
  }
}

void optimise_indexing(llvm::Function& function, llvm::TargetMachine& machine) {
  if (function.isDeclaration() || function.hasOptNone() || !has_checks_in_loops(function)) return;
  run_passes(function, machine, "early-cse");
  if (!drop_proved_clamps(function)) return;
  // Nothing here may change the form of a check.
  run_passes(function, machine, "adce,loop-simplify,loop-mssa(licm),lcssa");
  const bool has_unchecked_loops =
      function.getInstructionCount() <= kMaxInstructionsForLoops && add_unchecked_loops(function);
  shorten_index_checks(function);
  verify(*function.getParent());
  if (has_unchecked_loops) run_passes(function, machine, kScalarLoops);
}

}  // namespace

void optimise(llvm::Module& module, llvm::TargetMachine& machine, const Target& target) {
  verify(module);
  llvm::Function& entry = *module.getFunction(kEntry);
  auto kernels = llvm::make_filter_range(module, [](const llvm::Function& each) { return each.hasLocalLinkage(); });
  const std::ptrdiff_t kernel_count = std::distance(kernels.begin(), kernels.end());
  run_passes(module, machine, "function(sroa)");
  if (entry.size() > kMaxOptimisedBlocks) {
    entry.addFnAttr(llvm::Attribute::NoInline);
    entry.addFnAttr(llvm::Attribute::OptimizeNone);
  }
  // Tidying would drop the clamps of indices that checks have proved, and would merge the addresses of buffers.
  if (!entry.hasOptNone() && may_run_ahead(entry, target)) {
    shift_exact_divisions(entry);
    run_passes(module, machine, "function(simplifycfg,loop-simplify)");
    if (run_ahead(entry, target)) {
      verify(module);
      run_passes(module, machine, "function(sroa)");
    }
  }
  fence_float_casts(module);
  protect_nan_signs(module);
  for (llvm::Function& function : module) optimise_indexing(function, machine);
  if (entry.hasOptNone() || kernel_count == 0 || kernel_count > kMaxInlinedKernels) {
    run_passes(module, machine, std::string("mergefunc,") + kTidy);
  } else {
    for (llvm::Function& kernel : kernels) kernel.addFnAttr(llvm::Attribute::AlwaysInline);
    run_passes(module, machine, std::string(kTidy) + ",always-inline," + kTidyAfterInlining);
  }
  // What only a failing check reports is computed there.
  if (!entry.hasOptNone() && has_checks_in_loops(entry)) run_passes(entry, machine, "sink");
  fix_operand_order(module, target);
  split_long_blocks(entry);
}

}  // namespace graph::backends::jit
