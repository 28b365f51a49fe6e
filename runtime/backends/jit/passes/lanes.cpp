#include "backends/jit/passes/lanes.h"

#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>
#include <utility>

#include "backends/jit/codegen/elementwise.h"

namespace graph::backends::jit {
namespace {

using llvm::Instruction;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

bool is_number(const Value* value) { return value->getType()->isIntegerTy() || value->getType()->isFloatingPointTy(); }

bool is_quick_divisor(const Value* divisor) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(divisor);
  return divisor->getType()->getIntegerBitWidth() <= kWidestDividedInLanes ||
         (constant != nullptr && constant->getValue().isPowerOf2());
}

bool is_exact_in_vectors(Intrinsic::ID intrinsic) {
  return llvm::is_contained<Intrinsic::ID>({Intrinsic::abs, Intrinsic::ceil, Intrinsic::fabs, Intrinsic::floor,
                                            Intrinsic::round, Intrinsic::smax, Intrinsic::smin, Intrinsic::sqrt},
                                           intrinsic);
}

}  // namespace

bool can_widen(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::BranchInst, llvm::SwitchInst, llvm::GetElementPtrInst>(instruction)) return true;
  if (!is_number(&instruction)) return false;
  if (llvm::isa<llvm::LoadInst>(instruction)) return true;
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    return is_exact_in_vectors(call->getIntrinsicID());
  }
  if (instruction.isIntDivRem()) return is_quick_divisor(instruction.getOperand(1));
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::CastInst, llvm::SelectInst,
                   llvm::FreezeInst, llvm::PHINode>(instruction) &&
         std::ranges::all_of(instruction.operands(), [](const Value* operand) { return is_number(operand); });
}

Value* Lanes::of(Value* scalar) const {
  Value* lanes = values_.lookup(scalar);
  return lanes != nullptr ? lanes : scalar;
}

void Lanes::repeat(llvm::Instruction& instruction) {
  const bool varies = std::ranges::any_of(instruction.operands(), [&](Value* each) { return lanes_of(of(each)) > 1; });
  llvm::Type* type = with_lanes(instruction.getType(), varies ? width_ : 1);
  const auto operand = [&](unsigned number) {
    return code_.spread(of(instruction.getOperand(number)), lanes_of(type));
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction); load != nullptr && varies) {
    return set(load, code_.CreateMaskedGather(type, operand(0), load->getAlign()));
  }
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    const Intrinsic::ID id = call->getIntrinsicID();
    if (call->arg_size() == 1) {
      llvm::CallInst* copy = code_.CreateIntrinsic(id, {type}, {operand(0)});
      copy->copyMetadata(*call, {code_.getContext().getMDKindID(kOwnArithmetic)});
      return set(call, copy);
    }
    return set(call,
               code_.CreateBinaryIntrinsic(id, operand(0), id == Intrinsic::abs ? call->getOperand(1) : operand(1)));
  }
  if (instruction.isIntDivRem()) {
    const unsigned op = instruction.getOpcode();
    Value* dividend = operand(0);
    return set(
        &instruction,
        emit_division(code_, op == Instruction::SDiv || op == Instruction::UDiv ? ir::Op::divide : ir::Op::remainder,
                      op == Instruction::SDiv || op == Instruction::SRem, dividend, operand(1)));
  }
  llvm::Instruction* copy = instruction.clone();
  copy->dropUnknownNonDebugMetadata(code_.getContext().getMDKindID(kOwnArithmetic));
  copy->mutateType(type);
  for (llvm::Use& use : copy->operands()) {
    const bool is_base = use->getType()->isPointerTy();
    use.set(is_base ? of(use) : operand(use.getOperandNo()));
  }
  set(&instruction, code_.Insert(copy));
}

Value* Lanes::choose(Value* condition, Value* a, Value* b) {
  const int lanes = std::max({lanes_of(condition), lanes_of(a), lanes_of(b)});
  a = code_.spread(a, lanes);
  return code_.CreateSelect(condition, a, code_.spread(b, lanes));
}

Value* Lanes::both(Value* a, Value* b) { return choose(a, b, code_.getFalse()); }
Value* Lanes::either(Value* a, Value* b) { return choose(a, code_.getTrue(), b); }

Value* Lanes::takes(llvm::BasicBlock& block, const llvm::BasicBlock* successor) {
  const auto is_it = [&](const llvm::BasicBlock* target) { return code_.getInt1(target == successor); };
  if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator())) {
    if (branch->isUnconditional()) return code_.getTrue();
    return choose(of(branch->getCondition()), is_it(branch->getSuccessor(0)), is_it(branch->getSuccessor(1)));
  }
  auto& choice = *llvm::cast<llvm::SwitchInst>(block.getTerminator());
  Value* key = of(choice.getCondition());
  Value* taken = is_it(choice.getDefaultDest());
  for (const auto& each : choice.cases()) {
    Value* matches = code_.CreateICmpEQ(key, code_.spread(each.getCaseValue(), lanes_of(key)));
    taken = choose(matches, is_it(each.getCaseSuccessor()), taken);
  }
  return taken;
}

Value* Lanes::repeat_trip(llvm::ArrayRef<llvm::BasicBlock*> blocks) {
  llvm::DenseMap<const llvm::BasicBlock*, Value*> reached;
  const auto passes = [&](llvm::BasicBlock* from, const llvm::BasicBlock* to) {
    return both(reached.at(from), takes(*from, to));
  };
  for (llvm::BasicBlock* block : blocks) {
    Value* arrives = code_.getInt1(block == blocks.front());
    for (llvm::BasicBlock* from : llvm::predecessors(block)) {
      if (block == blocks.front()) break;
      Value* comes = passes(from, block);
      arrives = either(arrives, comes);
      for (llvm::PHINode& phi : block->phis()) {
        Value* incoming = of(phi.getIncomingValueForBlock(from));
        set(&phi, values_.contains(&phi) ? choose(comes, incoming, of(&phi)) : incoming);
      }
    }
    reached[block] = arrives;
    for (llvm::Instruction& instruction : *block) {
      if (!llvm::isa<llvm::PHINode>(instruction) && !instruction.isTerminator()) repeat(instruction);
    }
  }
  return passes(blocks.back(), blocks.front());
}

}  // namespace graph::backends::jit
