#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <optional>
#include <utility>
#include <vector>

namespace graph::backends::jit {

/// An inner loop of pure arithmetic, whose start on later trips of the outer loop can be worked out now: from the
/// outer loop's counters, and from tensors that it does not write.
struct IndependentLoop {
  /// Takes code as it was emitted, with preheaders and single latches. It relies on each buffer having one address
  /// that all accesses start from, and on every index being clamped, so that any load is safe on any trip.
  static std::optional<IndependentLoop> of(llvm::Loop& inner, const llvm::LoopInfo& loops,
                                           const llvm::DominatorTree& dominators);

  struct Counter {
    llvm::PHINode* phi;
    llvm::Value* step;
    bool counts_down;
  };
  using Edge = std::pair<llvm::BasicBlock*, llvm::BasicBlock*>;

  llvm::BasicBlock* outer_preheader = nullptr;
  llvm::BasicBlock* outer_header = nullptr;
  llvm::BasicBlock* preheader = nullptr;
  /// From the header to the latch, each after its predecessors.
  std::vector<llvm::BasicBlock*> blocks;

  std::vector<Counter> counters;
  /// What the outer loop computes for it from the counters, each after its operands.
  llvm::SetVector<llvm::Instruction*> prelude;
  /// The values of the outer loop that its trips read.
  llvm::SetVector<llvm::Instruction*> inputs;
  /// Branches that a trip of the outer loop takes to get to it, and to go on to the next. Some may be missing.
  std::vector<Edge> guards, continuations;

  /// Phis whose starts are not known, but which it only adds to.
  llvm::DenseSet<const llvm::Value*> sums;
  /// What may differ between the outer loop's trips. A sum counts as starting from zero.
  llvm::DenseSet<const llvm::Value*> varying;
};

}  // namespace graph::backends::jit
