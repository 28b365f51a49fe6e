#include "backends/jit/generate.h"

#include <llvm-c/Core.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>
#include <utility>

#include "backends/jit/codegen/function.h"
#include "backends/jit/kernels/narrow_products.h"
#include "backends/jit/kernels/packing.h"
#include "backends/jit/kernels/pairwise.h"
#include "backends/jit/kernels/shifts.h"
#include "backends/jit/kernels/specialisation.h"
#include "backends/jit/kernels/unrolling.h"
#include "batching/run_ahead.h"

namespace graph::backends::jit {
namespace {

Target describe(llvm::TargetMachine& machine, llvm::Module& module) {
  llvm::Function* probe =
      llvm::Function::Create(llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), false),
                             llvm::Function::ExternalLinkage, "probe", module);
  set_attributes(*probe);
  const llvm::TargetTransformInfo info = machine.getTargetTransformInfo(*probe);
  const auto bits = info.getRegisterBitWidth(llvm::TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
  const unsigned registers = info.getNumberOfRegisters(info.getRegisterClassForType(true));
  probe->eraseFromParent();
  // LLVM splits vectors that a CPU lacks, so the defaults are right anywhere.
  const Target least;
  const auto is_x86_with = [&](const char* feature) {
    return machine.getTargetTriple().isX86() && machine.getMCSubtargetInfo()->checkFeatures(feature);
  };
  return {std::max(least.vector_bytes, static_cast<int>(bits / 8)),
          std::max(least.vector_registers, static_cast<int>(registers)), is_x86_with("+fma"), is_x86_with("+avx")};
}

}  // namespace

void set_attributes(llvm::Function& function) {
  function.setDoesNotThrow();
  function.addFnAttr("prefer-vector-width", "512");
  // A frame may be larger than the guard page below a thread's stack.
  function.addFnAttr("probe-stack", "inline-asm");
}

Generated generate(std::unique_ptr<ir::Graph> graph, llvm::Module& module, llvm::TargetMachine& machine,
                   RunningAhead ahead) {
  module.setDataLayout(machine.createDataLayout());
  // Unlike the method, this is the same in every version of LLVM.
  LLVMSetTarget(llvm::wrap(&module), machine.getTargetTriple().str().c_str());

  const Target target = describe(machine, module);
  unroll_accumulations(*graph);
  specialise_calls(*graph);
  if (ahead != RunningAhead::never)
    batching::run_ahead(*graph, {target.vector_bytes, ahead == RunningAhead::on_threads});
  fuse_shifts(*graph);
  turn_pairwise_reductions(*graph, target);
  turn_narrow_products(*graph, target);
  pack_invariant_operands(*graph, target);
  plan::Plan plan =
      plan::make_plan(std::move(graph), {.moves_addresses = true, .has_epilogues = true, .fuses_concats = true});
  std::vector<const ir::Node*> callbacks = emit_function(module, target, plan);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) set_attributes(function);
  }
  return {target, std::move(plan), std::move(callbacks)};
}

}  // namespace graph::backends::jit
