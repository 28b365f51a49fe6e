// The code that works on the slots of `slot.h`. Each function takes a slot's address.
#pragma once

#include "backends/jit/codegen/code.h"

namespace graph::backends::jit {

llvm::Value* slot_at(Code& code, llvm::Value* slots, std::size_t position);
llvm::Value* slot_data(Code& code, llvm::Value* slot);
llvm::Value* slot_size(Code& code, llvm::Value* slot, std::size_t axis);

void emit_pass(Code& code, llvm::Value* to, llvm::Value* from, bool is_last_use);
void emit_release(Code& code, llvm::Value* slot);

// These return from the graph's function when memory runs out.
/// Gives the slot a new array.
void emit_allocate(Code& code, llvm::Value* run, llvm::Value* slot, DType dtype, const Sizes& shape);
/// Comes before a write into the slot's elements.
void emit_unshare(Code& code, llvm::Value* run, llvm::Value* slot);

}  // namespace graph::backends::jit
