// LLVM takes any NaN for any other, but a program can print a NaN's sign. These passes keep the one that eager code
// gives, in the instructions that are marked `kOwnArithmetic`.
#pragma once

#include <llvm/IR/Module.h>

#include "backends/jit/codegen/code.h"

namespace graph::backends::jit {

/// Comes before any pass that combines instructions. It hides what LLVM would turn into a change of sign, or move one
/// through, and spells out that arithmetic on two NaNs gives the first.
void protect_nan_signs(llvm::Module& module);

/// Comes after all such passes. The CPU itself prefers the first NaN, so each op that was spelt out
/// becomes one instruction again. It is assembly, since LLVM would swap the operands of its own.
void fix_operand_order(llvm::Module& module, const Target& target);

}  // namespace graph::backends::jit
