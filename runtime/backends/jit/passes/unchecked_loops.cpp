#include "backends/jit/passes/unchecked_loops.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <vector>

#include "backends/jit/passes/affine.h"
#include "backends/jit/passes/index_checks.h"

namespace graph::backends::jit {
namespace {

using llvm::BasicBlock;
using llvm::Value;

/// A second version takes as long to compile as the first.
constexpr std::size_t kMaxInstructions = 1500;
constexpr std::size_t kMaxInstructionsInAll = 6000;
constexpr int kMaxConditionDepth = 4;

struct Version {
  llvm::Loop* loop = nullptr;
  llvm::BranchInst* exit = nullptr;
  Value* last_trip = nullptr;
  Value* is_safe = nullptr;
  std::vector<std::pair<IndexCheck, Affine>> checks{};
};

class Planner {
 public:
  Planner(llvm::Loop& loop, const llvm::DominatorTree& dominators)
      : loop_(loop), dominators_(dominators), analysis_(loop) {}

  std::optional<Version> run() {
    Version version{.loop = &loop_};
    // The latch is a trip's last block, and all that dominate it are met on every trip.
    for (const auto* node = dominators_[loop_.getLoopLatch()]; loop_.contains(node->getBlock()) && !version.last_trip;
         node = node->getIDom()) {
      version.exit = llvm::dyn_cast<llvm::BranchInst>(node->getBlock()->getTerminator());
      if (version.exit != nullptr && loop_.isLoopExiting(node->getBlock()) && !llvm::hasBranchWeightMD(*version.exit)) {
        version.last_trip = analysis_.last_trip(*version.exit);
      }
    }
    if (version.last_trip == nullptr) return std::nullopt;
    llvm::IRBuilder<>& code = analysis_.code();
    for (BasicBlock* block : loop_.blocks()) {
      const std::optional<IndexCheck> check = IndexCheck::of(*block);
      if (!check || !loop_.contains(check->passed) || !loop_.isLoopInvariant(check->limit)) continue;
      if (!analysis_.is_affine(check->index) || is_guarded(block, version.exit->getParent())) continue;
      const Affine& index = version.checks.emplace_back(*check, analysis_.of(check->index)).second;
      Value* limit = code.CreateBinaryIntrinsic(llvm::Intrinsic::smin, check->limit, code.getInt64(1ULL << 61));
      limit = code.CreateBinaryIntrinsic(llvm::Intrinsic::smax, limit, code.getInt64(0));
      analysis_.require_within(index, code.getInt64(0), code.CreateSub(limit, code.getInt64(1)));
    }
    if (version.checks.empty()) return std::nullopt;
    version.is_safe = analysis_.holds_until(version.last_trip);
    return version;
  }

 private:
  /// Whether a test of the counters, as in `if (j > 0) x[j - 1]`, may be what keeps a block's indices in range. The
  /// test before the loop would then never pass.
  bool is_guarded(BasicBlock* block, const BasicBlock* counting) const {
    if (dominators_.dominates(block, counting)) return false;
    for (const auto* node = dominators_[block]->getIDom(); loop_.contains(node->getBlock()); node = node->getIDom()) {
      const auto* branch = llvm::dyn_cast<llvm::BranchInst>(node->getBlock()->getTerminator());
      if (branch != nullptr && branch->isConditional() && !llvm::hasBranchWeightMD(*branch) &&
          tests_counters(branch->getCondition(), 0)) {
        return true;
      }
      if (dominators_.dominates(node->getBlock(), counting)) break;
    }
    return false;
  }

  bool tests_counters(Value* condition, int depth) const {
    if (loop_.isLoopInvariant(condition)) return !llvm::isa<llvm::Constant>(condition);
    const auto* instruction = llvm::cast<llvm::Instruction>(condition);
    if (llvm::isa<llvm::ICmpInst>(instruction)) {
      return llvm::any_of(instruction->operands(),
                          [&](Value* each) { return !loop_.isLoopInvariant(each) && analysis_.is_affine(each); });
    }
    return depth < kMaxConditionDepth &&
           llvm::any_of(
               instruction->operands(),
               [&](Value* each) { return each->getType()->isIntegerTy(1) && tests_counters(each, depth + 1); });
  }

  llvm::Loop& loop_;
  const llvm::DominatorTree& dominators_;
  AffineAnalysis analysis_;
};

/// Returns the new loop's preheader.
BasicBlock* clone(const Version& version, llvm::ValueToValueMapTy& copies) {
  const llvm::Loop& loop = *version.loop;
  BasicBlock *before = loop.getLoopPreheader(), *header = loop.getHeader();
  llvm::Function* function = header->getParent();
  BasicBlock* preheader = BasicBlock::Create(header->getContext(), "", function);
  copies[before] = preheader;
  llvm::SmallVector<BasicBlock*> blocks, exits;
  for (BasicBlock* block : loop.blocks()) {
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", function));
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock* exit : exits) {
    for (llvm::PHINode& phi : exit->phis()) {
      for (unsigned i = 0, count = phi.getNumIncomingValues(); i < count; ++i) {
        if (!loop.contains(phi.getIncomingBlock(i))) continue;
        Value* copy = copies.lookup(phi.getIncomingValue(i));
        phi.addIncoming(copy != nullptr ? copy : phi.getIncomingValue(i),
                        llvm::cast<BasicBlock>(copies[phi.getIncomingBlock(i)]));
      }
    }
  }
  llvm::IRBuilder<>(preheader).CreateBr(blocks.front());
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<>(before).CreateCondBr(version.is_safe, preheader, header,
                                         llvm::MDBuilder(header->getContext()).createBranchWeights(16, 1));
  return preheader;
}

void emit(const Version& version) {
  llvm::ValueToValueMapTy copies;
  BasicBlock* preheader = clone(version, copies);
  const auto copy_of = [&]<class T>(T* original) { return llvm::cast<T>(copies.lookup(original)); };
  BasicBlock *header = preheader->getSingleSuccessor(), *latch = copy_of(version.loop->getLoopLatch());
  llvm::IRBuilder<> code(header, header->begin());
  llvm::PHINode* trip = code.CreatePHI(code.getInt64Ty(), 2);
  trip->addIncoming(code.getInt64(0), preheader);
  trip->addIncoming(llvm::IRBuilder<>(latch->getTerminator()).CreateAdd(trip, code.getInt64(1), "", true, true), latch);

  code.SetInsertPoint(header, header->getFirstInsertionPt());
  llvm::BranchInst* exit = copy_of(version.exit);
  const bool stays_if_true = version.loop->contains(version.exit->getSuccessor(0));
  exit->setCondition(
      code.CreateICmp(stays_if_true ? llvm::CmpInst::ICMP_NE : llvm::CmpInst::ICMP_EQ, trip, version.last_trip));
  for (const auto& [check, index] : version.checks) {
    copy_of(check.branch)->setCondition(code.getFalse());
    Value* position = code.CreateNSWAdd(index.first, code.CreateNSWMul(index.step, trip));
    for (BasicBlock* block : version.loop->blocks()) {
      for (llvm::Instruction& instruction : *block) {
        for (const llvm::Use& use : instruction.operands()) {
          // A carry's start is read before the loop.
          const bool is_carry = block == version.loop->getHeader() && llvm::isa<llvm::PHINode>(instruction);
          if (use == check.position && !is_carry) copy_of(&instruction)->setOperand(use.getOperandNo(), position);
        }
      }
    }
  }
}

}  // namespace

bool add_unchecked_loops(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  std::vector<Version> versions;
  std::size_t total = 0;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm() || !loop->isSafeToClone()) continue;
    std::size_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += block->size();
    if (size > kMaxInstructions || total + size > kMaxInstructionsInAll) continue;
    if (std::optional<Version> version = Planner(*loop, dominators).run()) {
      versions.push_back(std::move(*version));
      total += size;
    }
  }
  for (const Version& version : versions) emit(version);
  return !versions.empty();
}

}  // namespace graph::backends::jit
