#include "backends/jit/passes/affine.h"

#include <llvm/IR/PatternMatch.h>

namespace graph::backends::jit {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

constexpr int kMaxDepth = 8;
/// With a step and a number of trips up to this, and a start up to the next, nothing overflows an `i64`.
constexpr std::int64_t kMostSteps = std::int64_t{1} << 30;
constexpr std::int64_t kFarthest = std::int64_t{1} << 61;

bool is_number(const Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() > 1 &&
         value->getType()->getIntegerBitWidth() <= 64;
}

}  // namespace

bool Affine::is_invariant() const { return match(step, m_Zero()); }

std::pair<Value*, bool> AffineAnalysis::step_of(const llvm::PHINode& phi) const {
  if (phi.getParent() != loop_.getHeader()) return {};
  Value* next = phi.getIncomingValueForBlock(loop_.getLoopLatch());
  Value* step = nullptr;
  const bool counts_down = match(next, m_Sub(m_Specific(&phi), m_Value(step)));
  if (!counts_down && !match(next, m_c_Add(m_Specific(&phi), m_Value(step)))) return {};
  return {loop_.isLoopInvariant(step) ? step : nullptr, counts_down};
}

bool AffineAnalysis::is_affine(Value* value, int depth) const {
  if (!is_number(value)) return false;
  if (loop_.isLoopInvariant(value)) return true;
  if (depth == kMaxDepth) return false;
  auto* instruction = llvm::cast<Instruction>(value);
  const auto operand_is = [&](unsigned position) { return is_affine(instruction->getOperand(position), depth + 1); };
  const auto is_invariant = [&](unsigned position) { return loop_.isLoopInvariant(instruction->getOperand(position)); };
  switch (instruction->getOpcode()) {
    case Instruction::PHI:
      return step_of(*llvm::cast<llvm::PHINode>(instruction)).first != nullptr;
    case Instruction::SExt:
    case Instruction::ZExt:
    case Instruction::Trunc:
      return operand_is(0);
    case Instruction::Add:
    case Instruction::Sub:
      return operand_is(0) && operand_is(1);
    case Instruction::Mul:
      return (is_invariant(0) && operand_is(1)) || (is_invariant(1) && operand_is(0));
    default:
      return false;
  }
}

Affine AffineAnalysis::of(Value* value) {
  Value* operand = nullptr;
  const llvm::APInt* offset = nullptr;
  if (match(value, m_SExt(m_Value(operand))) && is_number(operand)) return extended(operand, true);
  if (loop_.isLoopInvariant(value)) {
    // Keeping a constant apart shows LLVM how far the rows `i - 1` and `i + 1` are from each other.
    const bool adds = match(value, m_c_Add(m_Value(operand), m_APInt(offset)));
    if (!adds && !match(value, m_Sub(m_Value(operand), m_APInt(offset)))) {
      return {code_.CreateSExt(value, code_.getInt64Ty()), code_.getInt64(0)};
    }
    Value* base = code_.CreateSExt(operand, code_.getInt64Ty());
    return {code_.CreateAdd(base, code_.getInt((adds ? *offset : -*offset).sext(64))), code_.getInt64(0)};
  }
  if (match(value, m_ZExt(m_Value(operand)))) return extended(operand, false);
  if (match(value, m_Trunc(m_Value(operand)))) return of(operand);
  auto* phi = llvm::dyn_cast<llvm::PHINode>(value);
  if (phi == nullptr) return combined(*llvm::cast<llvm::BinaryOperator>(value));
  const auto [step, counts_down] = step_of(*phi);
  Value* size = of(step).first;
  return {of(phi->getIncomingValueForBlock(loop_.getLoopPreheader())).first,
          counts_down ? code_.CreateNeg(size) : size};
}

Affine AffineAnalysis::combined(const llvm::BinaryOperator& op) {
  const Affine a = of(op.getOperand(0)), b = of(op.getOperand(1));
  Value* first = code_.CreateBinOp(op.getOpcode(), a.first, b.first);
  if (op.getOpcode() != Instruction::Mul) return {first, code_.CreateBinOp(op.getOpcode(), a.step, b.step)};
  return {first, a.is_invariant() ? code_.CreateMul(a.first, b.step) : code_.CreateMul(a.step, b.first)};
}

/// Two numbers that agree modulo a width, and are both within its range, are equal.
Affine AffineAnalysis::extended(Value* value, bool is_signed) {
  const Affine wide = of(value);
  const unsigned bits = value->getType()->getIntegerBitWidth() - (is_signed ? 1 : 0);
  const std::int64_t end = bits < 61 ? std::int64_t{1} << bits : kFarthest;
  require_within(wide, code_.getInt64(is_signed ? -end : 0), code_.getInt64(end - 1));
  return wide;
}

Value* AffineAnalysis::last_trip(const llvm::BranchInst& exit) {
  Value* condition = exit.getCondition();
  bool stays_if_true = loop_.contains(exit.getSuccessor(0));
  if (Value* negated = nullptr; match(condition, m_Not(m_Value(negated)))) {
    condition = negated;
    stays_if_true = !stays_if_true;
  }
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
  if (comparison == nullptr) return nullptr;
  llvm::CmpInst::Predicate stays = stays_if_true ? comparison->getPredicate() : comparison->getInversePredicate();
  Value *low = comparison->getOperand(0), *high = comparison->getOperand(1);
  if (stays == llvm::CmpInst::ICMP_EQ || !is_affine(low) || !is_affine(high)) return nullptr;
  const std::size_t known_bounds = bounds_.size();
  const bool is_signed = !llvm::CmpInst::isUnsigned(stays);
  const Affine a = extended(low, is_signed), b = extended(high, is_signed);
  Value* gap = code_.CreateSub(b.first, a.first);
  Value* closing = code_.CreateSub(a.step, b.step);
  const auto* fixed = llvm::dyn_cast<llvm::ConstantInt>(closing);
  const bool is_inequality = stays == llvm::CmpInst::ICMP_NE;
  if (is_inequality && (fixed == nullptr || !fixed->getValue().abs().isOne())) {
    bounds_.resize(known_bounds);
    return nullptr;
  }
  if (is_inequality ? fixed->isNegative() : llvm::ICmpInst::isGT(stays) || llvm::ICmpInst::isGE(stays)) {
    gap = code_.CreateNeg(gap);
    closing = code_.CreateNeg(closing);
  }
  if (is_inequality) conditions_.push_back(code_.CreateIsNotNeg(gap));
  if (llvm::CmpInst::isNonStrictPredicate(stays)) gap = code_.CreateAdd(gap, code_.getInt64(1));
  // It stays while the gap is positive.
  conditions_.push_back(code_.CreateICmpSGT(closing, code_.getInt64(0)));
  closing = code_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, closing, code_.getInt64(1));
  gap = code_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, gap, code_.getInt64(0));
  return code_.CreateUDiv(code_.CreateAdd(gap, code_.CreateSub(closing, code_.getInt64(1))), closing);
}

void AffineAnalysis::require_within(const Affine& value, Value* low, Value* high) {
  bounds_.push_back({value, low, high});
}

Value* AffineAnalysis::holds_until(Value* last_trip) {
  Value* all = code_.CreateICmpULT(last_trip, code_.getInt64(kMostSteps));
  const auto require = [&](Value* number, Value* low, Value* high) {
    all = code_.CreateAnd(all, code_.CreateAnd(code_.CreateICmpSGE(number, low), code_.CreateICmpSLE(number, high)));
  };
  for (Value* condition : conditions_) all = code_.CreateAnd(all, condition);
  for (const auto& [value, low, high] : bounds_) {
    require(value.first, low, high);
    if (value.is_invariant()) continue;
    require(value.step, code_.getInt64(-kMostSteps), code_.getInt64(kMostSteps));
    require(code_.CreateAdd(value.first, code_.CreateMul(value.step, last_trip)), low, high);
  }
  return all;
}

}  // namespace graph::backends::jit
