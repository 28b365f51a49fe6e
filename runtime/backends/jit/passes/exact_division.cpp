#include "backends/jit/passes/exact_division.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace graph::backends::jit {
namespace {

namespace match = llvm::PatternMatch;

/// A condition is kept as a byte on its way to the branch.
llvm::Value* unwrapped(llvm::Value* condition) {
  auto* test = llvm::dyn_cast<llvm::ICmpInst>(condition);
  llvm::Value* bit = nullptr;
  const bool tests_byte = test != nullptr && test->getPredicate() == llvm::CmpInst::ICMP_NE &&
                          match::match(test->getOperand(1), match::m_Zero()) &&
                          match::match(test->getOperand(0), match::m_ZExt(match::m_Value(bit)));
  return tests_byte && bit->getType() == condition->getType() ? unwrapped(bit) : condition;
}

bool is_exact(llvm::Instruction& division) {
  llvm::BasicBlock* before = division.getParent()->getSinglePredecessor();
  auto* branch = before != nullptr ? llvm::dyn_cast<llvm::BranchInst>(before->getTerminator()) : nullptr;
  if (branch == nullptr || branch->isUnconditional()) return false;
  auto* test = llvm::dyn_cast<llvm::ICmpInst>(unwrapped(branch->getCondition()));
  const auto says_none =
      branch->getSuccessor(0) == division.getParent() ? llvm::CmpInst::ICMP_EQ : llvm::CmpInst::ICMP_NE;
  const auto remainder =
      match::m_SRem(match::m_Specific(division.getOperand(0)), match::m_Specific(division.getOperand(1)));
  return test != nullptr && test->getPredicate() == says_none && match::match(test->getOperand(0), remainder) &&
         match::match(test->getOperand(1), match::m_Zero());
}

}  // namespace

void shift_exact_divisions(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(block)) {
      const llvm::APInt* divisor = nullptr;
      if (!match::match(&each, match::m_SDiv(match::m_Value(), match::m_Power2(divisor)))) continue;
      if (divisor->isNegative() || !is_exact(each)) continue;
      each.replaceAllUsesWith(llvm::IRBuilder<>(&each).CreateAShr(each.getOperand(0), divisor->logBase2()));
      each.eraseFromParent();
    }
  }
}

}  // namespace graph::backends::jit
