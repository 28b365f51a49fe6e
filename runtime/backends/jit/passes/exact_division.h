#pragma once

#include <llvm/IR/Function.h>

namespace graph::backends::jit {

/// A signed division by a power of two, just after a branch has found no remainder, becomes a shift. LLVM sees that in
/// scalar code, but no longer once the branch is a choice between vectors.
void shift_exact_divisions(llvm::Function& function);

}  // namespace graph::backends::jit
