// Transcendental functions of `f32` and `f64` vectors, in straight-line code. They keep NaN, infinities, denormals,
// signed zeros, overflow and underflow as the C library has them, and a lane's result does not depend on the width.
#pragma once

#include "backends/jit/code.h"

namespace graph::backends::jit {

llvm::Value* vector_exp(Code& code, llvm::Value* x);
llvm::Value* vector_log(Code& code, llvm::Value* x);
llvm::Value* vector_tanh(Code& code, llvm::Value* x);

}  // namespace graph::backends::jit
