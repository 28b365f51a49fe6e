#include "backends/jit/passes/index_checks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

#include <vector>

namespace graph::backends::jit {
namespace {

using llvm::Value;
using namespace llvm::PatternMatch;

/// The operands of a comparison of this kind, or nulls.
std::pair<Value*, Value*> compared(Value* value, llvm::CmpInst::Predicate predicate) {
  auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(value);
  if (comparison == nullptr) return {};
  if (comparison->getPredicate() == predicate) return {comparison->getOperand(0), comparison->getOperand(1)};
  if (comparison->getSwappedPredicate() == predicate) return {comparison->getOperand(1), comparison->getOperand(0)};
  return {};
}

Value* unwrapped(Value* position) {
  Value *is_negative = nullptr, *index = nullptr;
  if (!match(position, m_Select(m_Value(is_negative), m_Value(), m_Value(index)))) return position;
  const auto [tested, zero] = compared(is_negative, llvm::CmpInst::ICMP_SLT);
  return tested == index && match(zero, m_Zero()) ? index : position;
}

std::vector<IndexCheck> checks_of(llvm::Function& function) {
  std::vector<IndexCheck> checks;
  for (llvm::BasicBlock& block : function) {
    if (const std::optional<IndexCheck> check = IndexCheck::of(block)) checks.push_back(*check);
  }
  return checks;
}

/// Whether a position below `limit` is at most `high`. An open size is never negative.
bool is_looser(Value* high, Value* limit) {
  const llvm::APInt *fixed_high = nullptr, *fixed_limit = nullptr;
  if (match(high, m_APInt(fixed_high)) && match(limit, m_APInt(fixed_limit))) {
    return fixed_limit->isStrictlyPositive() && fixed_high->sge(*fixed_limit - 1);
  }
  return match(high, m_c_Add(m_Specific(limit), m_AllOnes()));
}

std::vector<Value*> clamps_of(const IndexCheck& check) {
  std::vector<Value*> clamps;
  for (llvm::User* low : check.position->users()) {
    if (!match(low, m_Intrinsic<llvm::Intrinsic::smax>(m_Specific(check.position), m_Zero()))) continue;
    for (llvm::User* both : low->users()) {
      Value* high = nullptr;
      if (match(both, m_Intrinsic<llvm::Intrinsic::smin>(m_Specific(low), m_Value(high))) &&
          is_looser(high, check.limit)) {
        clamps.push_back(both);
      }
    }
  }
  return clamps;
}

}  // namespace

std::optional<IndexCheck> IndexCheck::of(llvm::BasicBlock& block) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  // Only code off the hot path has weights.
  if (branch == nullptr || !branch->isConditional() || !llvm::hasBranchWeightMD(*branch)) return std::nullopt;
  Value* holds = nullptr;
  if (!match(branch->getCondition(), m_Not(m_Value(holds)))) return std::nullopt;
  const auto [position, limit] = compared(holds, llvm::CmpInst::ICMP_ULT);
  if (position == nullptr || !position->getType()->isIntegerTy(64) || llvm::isa<llvm::Constant>(position)) {
    return std::nullopt;
  }
  if (branch->getSuccessor(1)->getSinglePredecessor() != &block) return std::nullopt;
  return IndexCheck{branch, unwrapped(position), position, limit, branch->getSuccessor(1)};
}

bool has_checks_in_loops(llvm::Function& function) {
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  return llvm::any_of(function, [&](const llvm::BasicBlock& block) {
    return llvm::hasBranchWeightMD(*block.getTerminator()) && loops.getLoopFor(&block) != nullptr &&
           loops.getLoopFor(&block)->isLoopExiting(&block);
  });
}

bool drop_proved_clamps(llvm::Function& function) {
  const std::vector<IndexCheck> checks = checks_of(function);
  if (checks.empty()) return false;
  const llvm::DominatorTree dominators(function);
  for (const IndexCheck& check : checks) {
    for (Value* clamp : clamps_of(check)) {
      clamp->replaceUsesWithIf(check.position, [&](llvm::Use& use) {
        return dominators.dominates(llvm::BasicBlockEdge(check.branch->getParent(), check.passed), use);
      });
    }
  }
  return true;
}

void shorten_index_checks(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  std::vector<std::pair<IndexCheck, llvm::PHINode*>> joins;
  // An inner check comes first, since what an outer one replaces includes the inner one's own position.
  for (const auto* node : llvm::post_order(dominators.getRootNode())) {
    const std::optional<IndexCheck> check = IndexCheck::of(*node->getBlock());
    if (!check || check->index == check->position || llvm::isa<llvm::PHINode>(check->passed->front())) continue;
    llvm::IRBuilder<> builder(check->passed, check->passed->begin());
    llvm::PHINode* join = builder.CreatePHI(check->position->getType(), 2);
    check->position->replaceUsesWithIf(join, [&](llvm::Use& use) { return dominators.dominates(join, use); });
    joins.emplace_back(*check, join);
  }
  for (const auto& [check, join] : joins) {
    llvm::BasicBlock* quick = check.branch->getParent();
    // The comparison has the operands as they are now.
    const IndexCheck now = IndexCheck::of(*quick).value();
    llvm::BasicBlock* slow = quick->splitBasicBlock(check.branch);
    quick->getTerminator()->eraseFromParent();
    llvm::IRBuilder<> builder(quick);
    Value* limit = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, now.limit, builder.getInt64(0));
    builder.CreateCondBr(builder.CreateICmpULT(now.index, limit), check.passed, slow,
                         llvm::MDBuilder(function.getContext()).createLikelyBranchWeights());
    join->addIncoming(now.index, quick);
    join->addIncoming(now.position, slow);
    // Otherwise both comparisons would be merged into one condition again.
    builder.SetInsertPoint(check.branch);
    builder.CreateIntrinsic(llvm::Intrinsic::sideeffect, {}, {});
  }
}

}  // namespace graph::backends::jit
