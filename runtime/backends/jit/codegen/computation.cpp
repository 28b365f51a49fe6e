#include "backends/jit/codegen/computation.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/PatternMatch.h>

#include <vector>

#include "backends/jit/kernels/kernel.h"
#include "backends/jit/kernels/matmul.h"
#include "backends/jit/kernels/write.h"
#include "plan/expression.h"

namespace graph::backends::jit {
namespace {

using ir::Op;

/// Takes its own `Elements`, since what a kernel binds holds only inside it.
void emit_version(Elements elements, const plan::Step& step, const plan::Expression& expression) {
  if (step.kind == plan::StepKind::kernel) emit_kernel(elements, step, expression);
  if (step.kind == plan::StepKind::matmul) emit_matmul(elements, step);
  if (step.kind == plan::StepKind::write) emit_write(elements, step);
}

/// Open dimensions that meet might broadcast, but mostly are equal. That case gets simpler loops of its own.
void emit_in_place(Elements elements, const plan::Step& step) {
  const plan::Expression expression = plan::expression_of(elements.plan(), step);
  elements.take_sizes(expression);
  const bool is_worth_two = !step.tiny && step.kind != plan::StepKind::matmul;
  llvm::Value* is_plain = is_worth_two ? elements.repeats_nothing(expression) : nullptr;
  if (is_plain == nullptr) return emit_version(elements, step, expression);
  Code& code = elements.code();
  code.when(code.CreateNot(is_plain), [&] { emit_version(elements, step, expression); });
  elements.assume_no_repeats(expression);
  code.when(is_plain, [&] { emit_version(elements, step, expression); });
}

/// Whether knowing a constant operand makes for better code: a divisor, an exponent, or a start inside fused code.
bool gains_from_constants(const plan::Plan& plan, const ir::Node& node) {
  if (node.op == Op::slice || node.op == Op::gather) return plan.is_fused(node.operands[0]);
  return node.op == Op::divide || node.op == Op::remainder || node.op == Op::power;
}

/// The constants to pass as arguments. Then the kernels of an unrolled loop, which differ in those alone, are equal.
llvm::SetVector<const ir::Value*> passed_constants(const plan::Plan& plan, const plan::Step& step) {
  llvm::SetVector<const ir::Value*> passed;
  llvm::DenseSet<const ir::Value*> built_in;
  for (const ir::Node* node : plan::expression_of(plan, step).nodes) {
    for (const ir::Value* operand : node->operands) {
      if (!plan.is_fused(operand) || operand->node->op != Op::constant) continue;
      passed.insert(operand);
      if (gains_from_constants(plan, *node)) built_in.insert(operand);
    }
  }
  passed.remove_if([&](const ir::Value* constant) { return built_in.contains(constant); });
  return passed;
}

void emit_outlined(Elements& caller, const plan::Step& step) {
  const plan::Plan& plan = caller.plan();
  llvm::SetVector<std::size_t> buffers;
  for (const plan::Read& read : step.reads) buffers.insert(plan[read.value].buffer);
  for (const ir::Value* value : step.writes) buffers.insert(plan[value].buffer);
  const llvm::SetVector<const ir::Value*> constants = passed_constants(plan, step);

  std::vector<llvm::Value*> arguments;
  for (const std::size_t buffer : buffers) arguments.push_back(caller.address(buffer));
  for (const ir::Value* constant : constants) arguments.push_back(caller.read(constant, 0));
  llvm::Function& function = declare_private(caller.code().module(), "kernel", types_of(arguments));
  caller.code().CreateCall(&function, arguments);

  Code code(function, caller.code().target());
  Addresses addresses;
  Elements elements(code, plan, addresses);
  llvm::Argument* parameter = function.arg_begin();
  for (const std::size_t buffer : buffers) addresses[buffer] = parameter++;
  for (const ir::Value* constant : constants) {
    // Arithmetic with it then needs no fixed order of operands.
    if (llvm::PatternMatch::match(arguments[parameter->getArgNo()], llvm::PatternMatch::m_NonNaN()))
      parameter->addAttr(llvm::Attribute::getWithNoFPClass(code.getContext(), llvm::fcNan));
    elements.bind(constant, parameter++);
  }
  emit_in_place(elements, step);
  code.CreateRetVoid();
}

}  // namespace

void emit_computation(Elements& elements, const plan::Step& step) {
  step.tiny ? emit_in_place(elements, step) : emit_outlined(elements, step);
}

}  // namespace graph::backends::jit
