#include "aot/object.h"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>

#include "aot/frontend.h"
#include "aot/glue.h"
#include "aot/header.h"
#include "aot/refusal.h"
#include "backends/jit/abi.h"
#include "backends/jit/passes/optimiser.h"
#include "graph/error.hpp"
#include "passes/optimise.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using detail::concatenate;
namespace jit = backends::jit;

void require_fixed_arguments(const saved::Model& model) {
  const ir::Graph& graph = *model.graph;
  auto argument = graph.body.arguments.begin();
  for (const saved::Port& port : llvm::concat<const saved::Port>(model.inputs, model.variables)) {
    if (const ir::Type& type = (*argument++)->type; ir::is_open(type)) {
      refuse(graph, graph.body.nodes.front()->location, "open_size makes '", io::printable(port.name), "' ", type,
             ", but it must have a fixed shape");
    }
  }
}

void require_fixed_results(const ir::Graph& graph) {
  ir::for_each_node(graph.body, [&](const ir::Node& node) {
    for (const auto [position, result] : llvm::enumerate(node.operands)) {
      if (node.op != ir::Op::finish || !ir::is_open(result->type)) continue;
      const ir::Node& source = result->node != nullptr ? *result->node : node;
      refuse(graph, source.location, "result ", position, ", from ", ir::definition(source.op).name, ", is ",
             result->type, ", as a list or a window is, and must have a fixed shape");
    }
  });
}

/// Refuses the other effects. A status has no room for a run's values, so a check shows each as `?`.
void keep_only_checks(ir::Graph& graph) {
  ir::for_each_node(graph.body, [&](ir::Node& node) {
    if (node.op == ir::Op::check) {
      node.operands.erase(node.operands.begin() + 1, node.operands.end() - std::ssize(node.effect.destinations));
      std::string text;
      for (const auto& piece : node.effect.message) {
        const auto* words = std::get_if<std::string>(&piece);
        text += words != nullptr ? *words : text.ends_with('?') ? "" : "?";
      }
      node.effect.message = {text};
    } else if (ir::is_effect(node.op) && node.op != ir::Op::store) {
      refuse(graph, node.location, ir::definition(node.op).name,
             " needs GraphLift's runtime; return the value instead");
    }
  });
}

void run_passes(llvm::Module& module, llvm::TargetMachine& machine, const char* pipeline) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, pipeline));
  passes.run(module, modules);
}

void define_data(llvm::Module& module, const Glue& glue) {
  for (const auto [number, bytes] : llvm::enumerate(glue.data)) {
    llvm::GlobalVariable* declared = module.getNamedGlobal(concatenate(kData, number));
    if (declared == nullptr) continue;
    llvm::Constant* value = llvm::ConstantDataArray::getString(module.getContext(), bytes, /*AddNull=*/false);
    auto* defined = new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
    defined->setAlignment(llvm::Align(plan::kAlignment));
    declared->replaceAllUsesWith(defined);
    declared->eraseFromParent();
  }
}

void redirect_callbacks(llvm::Module& module, const Glue& glue) {
  llvm::Function* general = module.getFunction(jit::kCallBack);
  if (general == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(general->users())) {
    auto* call = llvm::cast<llvm::CallInst>(user);
    const auto* number = llvm::cast<llvm::ConstantInt>(call->getArgOperand(1));
    const Glue::Callback& callback = glue.callbacks[number->getZExtValue()];
    llvm::IRBuilder<> builder(call);
    const llvm::FunctionCallee own =
        module.getOrInsertFunction(concatenate(kCallback, callback.function), call->getType(), builder.getPtrTy(),
                                   builder.getPtrTy(), builder.getInt32Ty());
    call->replaceAllUsesWith(
        builder.CreateCall(own, {call->getArgOperand(0), call->getArgOperand(2), builder.getInt32(callback.status)}));
    call->eraseFromParent();
  }
  general->eraseFromParent();
}

/// Only the header's functions can be seen from outside, so any number of objects link together.
void hide_all_but_public(llvm::Module& module) {
  for (llvm::GlobalObject& each : module.global_objects()) {
    if (each.isDeclaration() || each.hasLocalLinkage() || each.getName().starts_with(kPublic)) continue;
    each.setComdat(nullptr);
    each.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void name_public_functions(llvm::Module& module, const std::string& name) {
  for (const char* function : {"state_size", "init", "run", "error"})
    module.getFunction(concatenate(kPublic, function))->setName(concatenate(name, '_', function));
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) {
      // For debuggers and profilers.
      function.setUWTableKind(llvm::UWTableKind::Async);
    } else if (function.getName().starts_with("graphlift_")) {
      throw InternalError("an object lacks the JIT's " + function.getName().str());
    }
  }
}

}  // namespace

Compiled compile(saved::Snapshot snapshot, const std::string& name, llvm::TargetMachine& machine) {
  saved::Model& model = snapshot.model;
  require_fixed_arguments(model);
  const std::vector<Variable> variables = separate_variables(snapshot);
  passes::optimise(*model.graph);
  require_fixed_results(*model.graph);
  keep_only_checks(*model.graph);
  passes::optimise(*model.graph);

  llvm::LLVMContext context;
  llvm::Module module(name, context);
  const jit::Generated generated = jit::generate(std::move(model.graph), module, machine, jit::RunningAhead::in_lanes);
  const Glue glue = write_glue(model, variables, generated);
  redirect_callbacks(module, glue);
  jit::optimise(module, machine, generated.target);

  std::unique_ptr<llvm::Module> around = translate(glue.text, context, machine);
  for (llvm::Function& function : *around) {
    if (!function.isDeclaration()) jit::set_attributes(function);
  }
  run_passes(*around, machine, "default<O3>");
  define_data(*around, glue);
  if (llvm::Linker::linkModules(module, std::move(around))) throw InternalError("the graph's code does not link");
  hide_all_but_public(module);
  run_passes(module, machine, "always-inline,globaldce");
  name_public_functions(module, name);
  if (llvm::verifyModule(module, &llvm::errs())) throw InternalError("the compiled graph is invalid");
  return {llvm::cantFail(llvm::orc::SimpleCompiler(machine)(module))->getBuffer().str(),
          write_header(name, model, *generated.plan.graph, variables, glue.state_bytes, machine)};
}

}  // namespace graphlift::aot
