#pragma once

#include "backends/jit/codegen/code.h"
#include "ir/graph.h"

namespace graph::backends::jit {

/// Marks the program's own arithmetic on floats, but not that inside math functions and reductions.
inline constexpr const char* kOwnArithmetic = "graphlift.own";

/// An elementwise primitive, as `ir/op.h` defines it, on scalars or vectors. A tiny result calls the C library for its
/// transcendental functions, so that staged numbers get the very bits of eager ones.
llvm::Value* emit_elementwise(Code& code, const ir::Node& node, llvm::ArrayRef<llvm::Value*> operands);

/// `add`, `multiply`, `minimum` or `maximum` of values with the same lanes.
llvm::Value* emit_combination(Code& code, ir::Op op, DType dtype, llvm::Value* a, llvm::Value* b);

/// `a < b`, false for NaN.
llvm::Value* emit_less(Code& code, DType dtype, llvm::Value* a, llvm::Value* b);

llvm::Value* emit_cast(Code& code, DType from, DType to, llvm::Value* value);

/// In bits. Wider integers are divided lane by lane.
constexpr unsigned kWidestDividedInLanes = 32;
/// An integer `divide` or `remainder`, by a divisor with which it cannot trap.
llvm::Value* emit_division(Code& code, ir::Op op, bool is_signed, llvm::Value* a, llvm::Value* b);

}  // namespace graph::backends::jit
