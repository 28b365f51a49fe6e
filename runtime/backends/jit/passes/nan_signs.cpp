#include "backends/jit/passes/nan_signs.h"

#include <llvm/ADT/SetVector.h>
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

bool is_arithmetic(const Instruction& op) {
  return llvm::is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul, Instruction::FDiv},
                            op.getOpcode());
}

void make_pure(llvm::CallInst& call) {
  call.setDoesNotAccessMemory();
  call.setDoesNotThrow();
  call.addFnAttr(llvm::Attribute::WillReturn);
}

void fence(llvm::Use& use) {
  use.set(llvm::IRBuilder<>(llvm::cast<Instruction>(use.getUser())).CreateArithmeticFence(use, use->getType()));
}

/// Whether it is a constant, or will be one when its kernel is inlined.
bool may_be_constant(Value* value) {
  Value* spread = llvm::getSplatValue(value);
  return llvm::isa<llvm::Constant, llvm::Argument>(spread != nullptr ? spread : value);
}

/// LLVM folds arithmetic on a constant NaN to that NaN, whatever the other operand is.
void fence_constant_nans(Instruction& user) {
  if (llvm::isa<llvm::PHINode>(user)) return;
  for (llvm::Use& use : user.operands()) {
    if (match(use.get(), m_NaN())) fence(use);
  }
}

/// A constant that LLVM knows nothing of, at the start of the function. It would know the sign of a fenced one.
Value* opaque(llvm::Function& function, llvm::Constant* word) {
  auto* signature = llvm::FunctionType::get(word->getType(), {word->getType()}, false);
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::CallInst* call = llvm::IRBuilder<>(&entry, entry.getFirstNonPHIOrDbgOrAlloca())
                             .CreateCall(llvm::InlineAsm::get(signature, "", "=r,0", false), {word});
  make_pure(*call);
  return call;
}

/// LLVM moves a negation or a magnitude through sums, products and choices. It does not know one that is done with an
/// opaque mask, which unlike a fence on the operand lets a loop be vectorised.
void hide_change_of_sign(Instruction& op) {
  llvm::IRBuilder<> builder(&op);
  const llvm::APInt sign = llvm::APInt::getSignMask(op.getType()->getScalarSizeInBits());
  const bool negates = op.getOpcode() == Instruction::FNeg;
  Value* mask = opaque(*op.getFunction(), builder.getInt(negates ? sign : ~sign));
  if (op.getType()->isVectorTy()) mask = builder.CreateVectorSplat(lanes_of(&op), mask);
  Value* changed = builder.CreateBinOp(negates ? Instruction::Xor : Instruction::And,
                                       builder.CreateBitCast(op.getOperand(0), mask->getType()), mask);
  op.replaceAllUsesWith(builder.CreateBitCast(changed, op.getType()));
  op.eraseFromParent();
}

bool is_choice(Value* value) {
  return match(value, m_Select(m_Value(), m_Value(), m_Value())) ||
         match(value, m_SIToFP(m_Select(m_Value(), m_Value(), m_Value())));
}

/// LLVM makes a negation of `0 - x`, `x * -1` and `x / -1`.
void fence_negating_numbers(Instruction& op) {
  for (llvm::Use& use : op.operands()) {
    const bool is_first = use.getOperandNo() == 0, is_zero = op.getOpcode() == Instruction::FSub;
    if (op.getOpcode() == Instruction::FAdd || (!op.isCommutative() && is_first != is_zero)) continue;
    const bool is_number = is_zero ? match(use.get(), m_AnyZeroFP()) : match(use.get(), m_SpecificFP(-1));
    if (llvm::isa<llvm::Constant>(use) ? is_number : may_be_constant(use) || is_choice(use)) fence(use);
  }
}

/// LLVM makes `x + (c ? y : -y)` of `c ? x + y : x - y`.
void fence_chosen_difference(Instruction& op) {
  const Value* subtrahend = op.getOperand(1);
  if (op.getOpcode() != Instruction::FSub || llvm::isa<llvm::Constant>(subtrahend)) return;
  const auto is_chosen = [](const llvm::Use& use) {
    const auto is_sum = [](Value* other) { return match(other, m_FAdd(m_Value(), m_Value())); };
    return llvm::isa<llvm::SelectInst, llvm::PHINode>(use.getUser()) && llvm::any_of(use.getUser()->operands(), is_sum);
  };
  if (llvm::none_of(op.uses(), is_chosen)) return;
  Value* fenced = llvm::IRBuilder<>(op.getNextNode()).CreateArithmeticFence(&op, op.getType());
  op.replaceUsesWithIf(fenced, is_chosen);
}

/// Whether no user can tell one NaN from another: it is only compared, converted to an integer or summed.
bool hides_nan(const Instruction& value) {
  constexpr std::size_t kMostFollowed = 32;
  llvm::SmallSetVector<const Instruction*, 8> passing_on;
  passing_on.insert(&value);
  for (std::size_t next = 0; next < passing_on.size(); ++next) {
    for (const llvm::User* each : passing_on[next]->users()) {
      const auto& user = *llvm::cast<Instruction>(each);
      // A test for NaN guards another copy of the value, with which this one should merge.
      if (llvm::isa<llvm::FCmpInst>(user) && user.getOperand(0) == user.getOperand(1)) return false;
      if (llvm::isa<llvm::FCmpInst, llvm::FPToSIInst, llvm::FPToUIInst>(user)) continue;
      if (!is_arithmetic(user) && !match(&user, m_Sqrt(m_Value()))) return false;
      if (!user.hasAllowContract()) passing_on.insert(&user);
      if (passing_on.size() > kMostFollowed) return false;
    }
  }
  return true;
}

/// `a + b` becomes `a + (isnan(a) ? a : b)`, which LLVM can still fold and vectorise. Returns whether there was a need.
bool prefer_first_nan(Instruction& op) {
  Value *a = op.getOperand(0), *b = op.getOperand(1);
  const llvm::SimplifyQuery query(op.getModule()->getDataLayout());
  const auto is_number = [&](const Value* each) { return llvm::isKnownNeverNaN(each, 0, query); };
  if (a == b || is_number(a) || is_number(b)) return false;
  llvm::IRBuilder<> builder(&op);
  op.setOperand(1, builder.CreateSelect(builder.CreateFCmpUNO(a, llvm::Constant::getNullValue(a->getType())), a, b));
  return true;
}

/// Whether the condition holds only where `value` is a NaN. LLVM tests a scalar before it spreads it.
bool tests_for_nan(Value* condition, Value* value) {
  if (Value* spread = llvm::getSplatValue(condition)) condition = spread;
  const auto* test = llvm::dyn_cast<llvm::FCmpInst>(condition);
  if (test == nullptr || test->getPredicate() != llvm::CmpInst::FCMP_UNO || !match(test->getOperand(1), m_NonNaN())) {
    return false;
  }
  const Value* tested = test->getOperand(0);
  return tested == value || tested == llvm::getSplatValue(value);
}

/// The instruction for operands that fill one register, or for scalars.
llvm::InlineAsm* assembly_for(const Instruction& op, llvm::Type* type, llvm::Type* second, bool is_x86,
                              const Target& target) {
  const bool is_float = type->getScalarType()->isFloatTy();
  const std::string name = op.getOpcodeName() + 1;  // Without its "f".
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
    make_pure(*call);
    if (second->getType()->isPointerTy()) {
      call->addParamAttr(1, llvm::Attribute::get(code.getContext(), llvm::Attribute::ElementType, first->getType()));
      call->setMemoryEffects(llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref));
    }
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
    fence_constant_nans(*each);
    if (!each->hasMetadata(kOwnArithmetic) || each->hasAllowContract() || hides_nan(*each)) continue;
    if (!is_arithmetic(*each)) {
      hide_change_of_sign(*each);
      continue;
    }
    fence_chosen_difference(*each);
    if (!prefer_first_nan(*each)) fence_negating_numbers(*each);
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
    if (!is_arithmetic(*op) ||
        !match(op, m_c_BinOp(m_Value(a), m_Select(m_Value(condition), m_Deferred(a), m_Value(b)))) ||
        !tests_for_nan(condition, a) || (!op->isCommutative() && op->getOperand(0) != a)) {
      continue;
    }
    op->replaceAllUsesWith(in_order(*op, a, b, triple.isX86(), target));
    replaced.emplace_back(op);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

}  // namespace graph::backends::jit
