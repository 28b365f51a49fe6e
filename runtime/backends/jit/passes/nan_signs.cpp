#include "backends/jit/passes/nan_signs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "backends/jit/codegen/elementwise.h"

namespace graph::backends::jit {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

constexpr int kLeastVectorBits = 128;
constexpr unsigned kMostVexBits = 256;

std::vector<Instruction*> instructions_of(llvm::Module& module) {
  std::vector<Instruction*> all;
  for (llvm::Function& function : module) {
    for (Instruction& each : llvm::instructions(function)) all.push_back(&each);
  }
  return all;
}

bool is_sum_or_product(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::FAdd || instruction.getOpcode() == Instruction::FMul;
}

void fence(llvm::Use& use) {
  use.set(llvm::IRBuilder<>(llvm::cast<Instruction>(use.getUser())).CreateArithmeticFence(use, use->getType()));
}

/// LLVM makes a negation of a product with -1, which may be passed to a kernel.
void fence_minus_ones(Instruction& user) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&user);
  const llvm::Function* kernel = call != nullptr ? call->getCalledFunction() : nullptr;
  if (user.getOpcode() != Instruction::FMul && user.getOpcode() != Instruction::FDiv &&
      (kernel == nullptr || !kernel->hasLocalLinkage())) {
    return;
  }
  for (llvm::Use& use : user.operands()) {
    if (match(use.get(), m_SpecificFP(-1))) fence(use);
  }
}

/// LLVM moves a negation through sums and products.
void fence_negation(Instruction& negation) {
  fence(negation.getOperandUse(0));
  llvm::CallInst* after =
      llvm::IRBuilder<>(negation.getNextNode()).CreateArithmeticFence(&negation, negation.getType());
  negation.replaceAllUsesWith(after);
  after->setArgOperand(0, &negation);
}

/// Whether no user can tell one NaN from another: each compares, takes the magnitude, or is free to reorder.
bool hides_nan(const Instruction& value, int depth = 0) {
  constexpr int kMostDepth = 4;
  return depth < kMostDepth && llvm::all_of(
                                   value.users(),
                                   [&](const llvm::User* each) {
                                     const auto& user = *llvm::cast<Instruction>(each);
                                     if (llvm::isa<llvm::FCmpInst, llvm::FPToSIInst, llvm::FPToUIInst>(user))
                                       return true;
                                     if (!llvm::isa<llvm::BinaryOperator>(user) && !match(&user, m_Sqrt(m_Value())))
                                       return false;
                                     return user.hasAllowContract() || hides_nan(user, depth + 1);
                                   });
}

/// `a + b` becomes `a + (isnan(a) ? a : b)`, which LLVM can still fold and vectorise.
void prefer_first_nan(Instruction& op) {
  Value *a = op.getOperand(0), *b = op.getOperand(1);
  const llvm::SimplifyQuery query(op.getModule()->getDataLayout());
  const auto is_number = [&](const Value* each) { return llvm::isKnownNeverNaN(each, 0, query); };
  if (a == b || op.hasAllowContract() || is_number(a) || is_number(b) || hides_nan(op)) return;
  llvm::IRBuilder<> builder(&op);
  op.setOperand(1, builder.CreateSelect(builder.CreateFCmpUNO(a, llvm::Constant::getNullValue(a->getType())), a, b));
}

/// Whether the condition holds only where `value` is a NaN. LLVM tests a scalar before it spreads it.
bool tests_for_nan(Value* condition, Value* value) {
  if (Value* spread = llvm::getSplatValue(condition)) condition = spread;
  const auto* test = llvm::dyn_cast<llvm::FCmpInst>(condition);
  if (test == nullptr || test->getPredicate() != llvm::CmpInst::FCMP_UNO || !match(test->getOperand(1), m_NonNaN())) {
    return false;
  }
  const Value* tested = test->getOperand(0);
  return tested == value || tested == llvm::getSplatValue(value) || match(value, m_FAbs(m_Specific(tested)));
}

/// The instruction for operands that fill one register, or for scalars.
llvm::InlineAsm* assembly_for(const Instruction& op, llvm::Type* type, llvm::Type* second, bool is_x86,
                              const Target& target) {
  const bool is_float = type->getScalarType()->isFloatTy();
  const std::string name = op.getOpcode() == Instruction::FAdd ? "add" : "mul";
  auto* signature = llvm::FunctionType::get(type, {type, second}, false);
  if (is_x86) {
    const std::string full = name + (type->isVectorTy() ? 'p' : 's') + (is_float ? 's' : 'd');
    if (!target.has_avx) return llvm::InlineAsm::get(signature, full + " $2, $0", "=x,0,x", false);
    const std::string text = 'v' + full + " $2, $1, $0";
    if (type->getPrimitiveSizeInBits() > kMostVexBits)
      return llvm::InlineAsm::get(signature, text, second->isPointerTy() ? "=v,v,*m" : "=v,v,v", false);
    // Even the assembler swaps operands, where that lets it choose a shorter encoding.
    return llvm::InlineAsm::get(signature, "{vex3} " + text, second->isPointerTy() ? "=x,x,*m" : "=x,x,x", false);
  }
  const auto operand = [&](const std::string& number) {
    return type->isVectorTy() ? '$' + number + (is_float ? ".4s" : ".2d") : "${" + number + (is_float ? ":s}" : ":d}");
  };
  return llvm::InlineAsm::get(signature, 'f' + name + ' ' + operand("0") + ", " + operand("1") + ", " + operand("2"),
                              "=w,w,w", false);
}

/// Where the op could load its operand itself, or null.
Value* address_of(Value* operand, const Instruction& op) {
  constexpr int kMostDistance = 32;
  auto* load = llvm::dyn_cast<llvm::LoadInst>(operand);
  if (load == nullptr || !load->hasOneUse()) return nullptr;
  const Instruction* next = load;
  for (int i = 0; i < kMostDistance && next != nullptr && !next->mayWriteToMemory(); ++i, next = next->getNextNode()) {
    if (next == &op) return load->getPointerOperand();
  }
  return nullptr;
}

Value* in_order(Instruction& op, Value* a, Value* b, bool is_x86, const Target& target) {
  Code code(*op.getParent(), target);
  code.SetInsertPoint(&op);
  const auto apply = [&](Value* first, Value* second) {
    llvm::CallInst* call =
        code.CreateCall(assembly_for(op, first->getType(), second->getType(), is_x86, target), {first, second});
    if (second->getType()->isPointerTy()) {
      call->addParamAttr(1, llvm::Attribute::get(code.getContext(), llvm::Attribute::ElementType, first->getType()));
      call->setMemoryEffects(llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref));
    } else {
      call->setDoesNotAccessMemory();
    }
    call->setDoesNotThrow();
    return call;
  };
  Value* address = target.has_avx ? address_of(b, op) : nullptr;
  if (!op.getType()->isVectorTy()) return apply(a, address != nullptr ? address : b);
  const int lanes = lanes_of(&op), least = kLeastVectorBits / static_cast<int>(op.getType()->getScalarSizeInBits());
  const int width = std::clamp(static_cast<int>(std::bit_ceil<unsigned>(lanes)), least, target.lanes(op.getType()));
  if (width == lanes) return apply(a, address != nullptr ? address : b);
  llvm::SmallVector<Value*> registers;
  for (int first = 0; first < lanes; first += width) {
    const int used = std::min(width, lanes - first);
    const auto picks = llvm::createSequentialMask(first, used, width - used);
    Value* second = address != nullptr && used == width
                        ? code.CreateConstGEP1_64(op.getType()->getScalarType(), address, first)
                        : code.CreateShuffleVector(b, picks);
    registers.push_back(apply(code.CreateShuffleVector(a, picks), second));
  }
  Value* all = registers.size() == 1 ? registers.front() : llvm::concatenateVectors(code, registers);
  return lanes_of(all) == lanes ? all : code.CreateShuffleVector(all, llvm::createSequentialMask(0, lanes, 0));
}

}  // namespace

void protect_nan_signs(llvm::Module& module) {
  for (Instruction* each : instructions_of(module)) {
    fence_minus_ones(*each);
    if (!each->hasMetadata(kOwnArithmetic)) continue;
    if (is_sum_or_product(*each)) {
      prefer_first_nan(*each);
    } else if (!hides_nan(*each)) {
      fence_negation(*each);
    }
  }
}

void fix_operand_order(llvm::Module& module, const Target& target) {
  const llvm::Triple triple(module.getTargetTriple());
  if (!triple.isX86() && !triple.isAArch64()) return;
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  // Backwards, since a test for NaN must still name the operand that it was made for.
  const std::vector<Instruction*> all = instructions_of(module);
  for (Instruction* op : llvm::reverse(all)) {
    Value *a = nullptr, *b = nullptr, *condition = nullptr;
    if (!is_sum_or_product(*op) ||
        !match(op, m_c_BinOp(m_Value(a), m_Select(m_Value(condition), m_Deferred(a), m_Value(b)))) ||
        !tests_for_nan(condition, a)) {
      continue;
    }
    op->replaceAllUsesWith(in_order(*op, a, b, triple.isX86(), target));
    replaced.emplace_back(op);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

}  // namespace graph::backends::jit
