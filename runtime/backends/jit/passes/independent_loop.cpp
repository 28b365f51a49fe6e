#include "backends/jit/passes/independent_loop.h"

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/PatternMatch.h>

#include <algorithm>

#include "backends/jit/codegen/function.h"
#include "backends/jit/passes/lanes.h"

namespace graph::backends::jit {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

/// Of the loop, and of the prelude. Longer code would run out of registers, and take long to compile.
constexpr std::size_t kMaxInstructions = 400;

class Analysis {
 public:
  Analysis(llvm::Loop& inner, const llvm::LoopInfo& loops, const llvm::DominatorTree& dominators)
      : inner_(inner), outer_(*inner.getParentLoop()), loops_(loops), dominators_(dominators) {
    found_.outer_preheader = outer_.getLoopPreheader();
    found_.outer_header = outer_.getHeader();
    found_.preheader = inner.getLoopPreheader();
  }

  std::optional<IndependentLoop> run() && {
    if (!order_blocks() || !find_inputs() || !find_starts() || !find_guards()) return std::nullopt;
    find_continuations();
    find_varying();
    // A gather on every trip is no quicker than the scalar loads.
    const auto gathers = [&](const Instruction* each) {
      return llvm::isa<llvm::LoadInst>(each) && found_.varying.contains(each);
    };
    if (std::ranges::any_of(body_, gathers)) return std::nullopt;
    return std::move(found_);
  }

 private:
  bool order_blocks() {
    llvm::LoopBlocksRPO order(&inner_);
    order.perform(&loops_);
    llvm::DenseSet<const BasicBlock*> earlier;
    for (BasicBlock* block : order) {
      const auto is_earlier = [&](const BasicBlock* each) { return earlier.contains(each); };
      if (block != inner_.getHeader() && !llvm::all_of(llvm::predecessors(block), is_earlier)) return false;
      earlier.insert(block);
      found_.blocks.push_back(block);
      for (Instruction& instruction : *block) {
        if (!is_repeatable(instruction) || body_.size() == kMaxInstructions) return false;
        body_.push_back(&instruction);
      }
    }
    return true;
  }

  bool is_repeatable(const Instruction& instruction) const {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !can_widen(instruction)) return can_widen(instruction);
    const Value* buffer = load->getPointerOperand();
    while (const auto* offset = llvm::dyn_cast<llvm::GetElementPtrInst>(buffer)) {
      if (offset->hasMetadata(kBufferStart)) break;
      buffer = offset->getPointerOperand();
    }
    // The caller's memory, which is reached by an integer, has neither of the properties that this relies on.
    return !llvm::isa<llvm::Argument, llvm::IntToPtrInst>(buffer) && outer_.isLoopInvariant(buffer) &&
           is_only_read(buffer);
  }

  /// An address that the loop writes to may have been worked out before it.
  bool is_only_read(const Value* address) const {
    return llvm::all_of(address->users(), [&](const llvm::User* user) {
      if (llvm::isa<llvm::GetElementPtrInst>(user)) return is_only_read(user);
      return outer_.isLoopInvariant(user) || llvm::isa<llvm::LoadInst>(user);
    });
  }

  bool add_counter(llvm::PHINode& phi) {
    using namespace llvm::PatternMatch;
    if (phi.getParent() != outer_.getHeader()) return false;
    if (llvm::is_contained(llvm::map_range(found_.counters, [](const auto& each) { return each.phi; }), &phi))
      return true;
    Value* next = phi.getIncomingValueForBlock(outer_.getLoopLatch());
    Value* step = nullptr;
    const bool counts_down = match(next, m_Sub(m_Specific(&phi), m_Value(step)));
    if (!counts_down && !match(next, m_c_Add(m_Specific(&phi), m_Value(step)))) return false;
    if (!outer_.isLoopInvariant(step)) return false;
    found_.counters.push_back({&phi, step, counts_down});
    return true;
  }

  /// Whether it is known for later trips. Then the prelude computes it.
  bool foresee(Value* value, std::size_t depth = 0) {
    if (outer_.isLoopInvariant(value)) return true;
    auto* instruction = llvm::cast<Instruction>(value);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) return add_counter(*phi);
    if (found_.prelude.contains(instruction)) return true;
    if (depth + found_.prelude.size() >= kMaxInstructions || loops_.getLoopFor(instruction->getParent()) != &outer_ ||
        !is_repeatable(*instruction)) {
      return false;
    }
    const auto is_known = [&](Value* operand) { return foresee(operand, depth + 1); };
    return llvm::all_of(instruction->operands(), is_known) && found_.prelude.insert(instruction);
  }

  bool is_carry(const Instruction* instruction) const {
    return llvm::isa<llvm::PHINode>(instruction) && instruction->getParent() == inner_.getHeader();
  }

  bool find_inputs() {
    for (Instruction* instruction : body_) {
      for (llvm::Use& use : instruction->operands()) {
        if (is_carry(instruction) && llvm::cast<llvm::PHINode>(instruction)->getIncomingBlock(use) == found_.preheader)
          continue;
        if (outer_.isLoopInvariant(use) || !inner_.isLoopInvariant(use)) continue;
        if (!foresee(use)) return false;
        found_.inputs.insert(llvm::cast<Instruction>(use));
      }
    }
    return true;
  }

  bool find_starts() {
    for (llvm::PHINode& phi : inner_.getHeader()->phis()) {
      if (foresee(phi.getIncomingValueForBlock(found_.preheader))) continue;
      if (!is_sum(phi)) return false;
      found_.sums.insert(&phi);
    }
    return true;
  }

  /// Whether a change to its start would change each of its later values by as much, and nothing else.
  bool is_sum(const llvm::PHINode& phi) const {
    llvm::DenseSet<const Value*> shifted{&phi};
    const auto is_shifted = [&](const Value* value) { return shifted.contains(value); };
    for (const Instruction* instruction : body_) {
      const auto count = llvm::count_if(instruction->operands(), is_shifted);
      if (count == 0) continue;
      const unsigned op = instruction->getOpcode();
      const bool keeps_shift = (op == Instruction::Add && count == 1) ||
                               (op == Instruction::Sub && !is_shifted(instruction->getOperand(1))) ||
                               (op == Instruction::Select && count == 2 && !is_shifted(instruction->getOperand(0))) ||
                               (op == Instruction::PHI && std::cmp_equal(count, instruction->getNumOperands()));
      if (!keeps_shift) return false;
      shifted.insert(instruction);
    }
    return phi.getType()->isIntegerTy() && llvm::all_of(inner_.getHeader()->phis(), [&](const llvm::PHINode& each) {
             return is_shifted(each.getIncomingValueForBlock(inner_.getLoopLatch())) == (&each == &phi);
           });
  }

  bool foresee_branch(BasicBlock& block) {
    const Instruction& branch = *block.getTerminator();
    return branch.getNumSuccessors() > 1 && can_widen(branch) && foresee(branch.getOperand(0));
  }

  /// Work for trips that skip the loop would be wasted. That for trips after the last is wasted only once.
  bool find_guards() {
    for (const auto* node = dominators_[found_.preheader]; node->getBlock() != outer_.getHeader();) {
      node = node->getIDom();
      BasicBlock* block = node->getBlock();
      if (block->getUniqueSuccessor() != nullptr || loops_.getLoopFor(block) != &outer_) continue;
      for (BasicBlock* next : llvm::successors(block)) {
        if (!dominators_.dominates(llvm::BasicBlockEdge(block, next), found_.preheader)) continue;
        if (foresee_branch(*block)) {
          found_.guards.emplace_back(block, next);
        } else if (!outer_.isLoopExiting(block)) {
          return false;
        }
      }
    }
    return true;
  }

  void find_continuations() {
    for (BasicBlock* block : outer_.blocks()) {
      if (!outer_.isLoopExiting(block) || !dominators_.dominates(block, outer_.getLoopLatch())) continue;
      if (block->getTerminator()->getNumSuccessors() != 2 || !foresee_branch(*block)) continue;
      for (BasicBlock* next : llvm::successors(block)) {
        if (outer_.contains(next)) found_.continuations.emplace_back(block, next);
      }
    }
  }

  void find_varying() {
    llvm::DenseSet<const Value*>& varying = found_.varying;
    const auto varies = [&](const Value* value) { return varying.contains(value); };
    for (const IndependentLoop::Counter& counter : found_.counters) varying.insert(counter.phi);
    for (const Instruction* each : found_.prelude) {
      if (llvm::any_of(each->operands(), varies)) varying.insert(each);
    }
    // Only a load gains from a carry that stays a scalar.
    if (llvm::none_of(body_, llvm::IsaPred<llvm::LoadInst>)) varying.insert(body_.begin(), body_.end());
    for (std::size_t before = -1; before != varying.size();) {
      before = varying.size();
      for (const Instruction* each : body_) {
        const bool is_join = llvm::isa<llvm::PHINode>(each) && !is_carry(each);
        if (is_join || llvm::any_of(each->operands(), varies)) varying.insert(each);
      }
    }
  }

  llvm::Loop& inner_;
  const llvm::Loop& outer_;
  const llvm::LoopInfo& loops_;
  const llvm::DominatorTree& dominators_;
  std::vector<Instruction*> body_;
  IndependentLoop found_;
};

}  // namespace

std::optional<IndependentLoop> IndependentLoop::of(llvm::Loop& inner, const llvm::LoopInfo& loops,
                                                   const llvm::DominatorTree& dominators) {
  const llvm::Loop* outer = inner.getParentLoop();
  if (outer == nullptr || !inner.isInnermost() || !inner.isLoopSimplifyForm() || !outer->isLoopSimplifyForm()) {
    return std::nullopt;
  }
  return Analysis(inner, loops, dominators).run();
}

}  // namespace graph::backends::jit
