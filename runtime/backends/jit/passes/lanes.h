#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>

#include "backends/jit/codegen/code.h"

namespace graph::backends::jit {

/// Whether `Lanes` can repeat an instruction of the emitted code: to the same bits, and sooner than lane by lane.
/// For a load, that says nothing of its memory.
bool can_widen(const llvm::Instruction& instruction);

/// Repeats scalar code with other values in each lane. A value that is the same in all stays a scalar.
class Lanes {
 public:
  Lanes(Code& code, int width) : code_(code), width_(width) {}

  void set(const llvm::Value* scalar, llvm::Value* lanes) { values_[scalar] = lanes; }
  /// What has not been set or repeated stands for itself.
  llvm::Value* of(llvm::Value* scalar) const;

  /// After its operands. It is no phi.
  void repeat(llvm::Instruction& instruction);
  /// Where a block's branch goes to that successor.
  llvm::Value* takes(llvm::BasicBlock& block, const llvm::BasicBlock* successor);
  /// Repeats every path through a loop's blocks, which follow their predecessors. The header's phis must be set.
  /// Returns where the trip gets back to the header.
  llvm::Value* repeat_trip(llvm::ArrayRef<llvm::BasicBlock*> blocks);

  llvm::Value* both(llvm::Value* a, llvm::Value* b);
  llvm::Value* choose(llvm::Value* condition, llvm::Value* a, llvm::Value* b);

 private:
  llvm::Value* either(llvm::Value* a, llvm::Value* b);

  Code& code_;
  int width_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> values_;
};

}  // namespace graph::backends::jit
