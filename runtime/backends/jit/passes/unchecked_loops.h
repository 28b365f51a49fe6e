#pragma once

#include <llvm/IR/Function.h>

namespace graph::backends::jit {

/// Gives an innermost loop a second version without the checks of its affine indices. A test before the loop picks that
/// version when those checks would pass on every trip, with no negative index. Otherwise the original runs, and fails
/// where it always did. Takes loops in LCSSA form, with preheaders and single latches. Returns whether it made any.
bool add_unchecked_loops(llvm::Function& function);

}  // namespace graph::backends::jit
