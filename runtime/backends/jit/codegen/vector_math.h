#pragma once

#include "backends/jit/codegen/code.h"
#include "ir/registry.h"

namespace graph::backends::jit {

/// An op of `kernels/series.h`, of `f32` or `f64`. A lane's result does not depend on the width. `exactly` emits
/// the same op for the angles that the series cannot take.
llvm::Value* emit_series(Code& code, ir::Op op, llvm::Value* x, llvm::function_ref<llvm::Value*()> exactly);

/// The same for `pow`. Infinities and NaN are left to `exactly`, and so is everything on a CPU that does not fuse.
llvm::Value* emit_power(Code& code, llvm::Value* base, llvm::Value* exponent,
                        llvm::function_ref<llvm::Value*()> exactly);

}  // namespace graph::backends::jit
