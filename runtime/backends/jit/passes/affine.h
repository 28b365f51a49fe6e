#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <optional>
#include <vector>

namespace graph::backends::jit {

/// An integer that is `first + step * trip` on each trip of a loop, modulo its own width. Both are `i64`.
struct Affine {
  bool is_invariant() const;

  llvm::Value* first = nullptr;
  llvm::Value* step = nullptr;
};

/// Finds the affine integers of a loop that has a preheader and one latch. It writes its code in that preheader.
///
/// A narrow integer may wrap, which LLVM's own analysis cannot rule out. This one takes it not to, and gathers the
/// conditions under which that is so, for a test before the loop.
class AffineAnalysis {
 public:
  explicit AffineAnalysis(const llvm::Loop& loop) : loop_(loop), code_(loop.getLoopPreheader()->getTerminator()) {}

  /// Whether `of` can take it.
  bool is_affine(llvm::Value* value, int depth = 0) const;
  Affine of(llvm::Value* value);
  /// The number of the trip on which a branch leaves the loop, counting from 0. Null if it cannot tell.
  llvm::Value* last_trip(const llvm::BranchInst& exit);
  /// Adds the condition that it stays from `low` to `high`, which must be within 2^62 of zero.
  void require_within(const Affine& value, llvm::Value* low, llvm::Value* high);
  /// Whether all the conditions hold, up to that trip.
  llvm::Value* holds_until(llvm::Value* last_trip);

  llvm::IRBuilder<>& code() { return code_; }

 private:
  struct Bounds {
    Affine value;
    llvm::Value* low;
    llvm::Value* high;
  };

  /// What a carry of the loop gains on each trip, and whether that is subtracted. Null for another phi.
  std::pair<llvm::Value*, bool> step_of(const llvm::PHINode& phi) const;
  Affine extended(llvm::Value* value, bool is_signed);
  Affine combined(const llvm::BinaryOperator& op);

  const llvm::Loop& loop_;
  llvm::IRBuilder<> code_;
  std::vector<Bounds> bounds_;
  std::vector<llvm::Value*> conditions_;
};

}  // namespace graph::backends::jit
