#pragma once

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace graph::backends::jit {

/// The branch that checks an index, in code as it was emitted: `position = index < 0 ? index + size : index`, and then
/// the run ends unless `position` is below `limit` as an unsigned number.
struct IndexCheck {
  /// The one that ends this block, if any does.
  static std::optional<IndexCheck> of(llvm::BasicBlock& block);

  llvm::BranchInst* branch = nullptr;
  llvm::Value* index = nullptr;
  llvm::Value* position = nullptr;  ///< The index itself, where that is unsigned.
  llvm::Value* limit = nullptr;
  llvm::BasicBlock* passed = nullptr;
};

/// Whether any loop may end the run. Checks elsewhere cost too little to be worth the time that these passes take.
bool has_checks_in_loops(llvm::Function& function);

/// Behind each check, uses its position in place of the clamps that keep primitives within their tensors. Returns
/// whether it found a check.
bool drop_proved_clamps(llvm::Function& function);

/// Lets an index that is within range as it is pass with one comparison. Negative ones are wrapped off the hot path.
void shorten_index_checks(llvm::Function& function);

}  // namespace graph::backends::jit
