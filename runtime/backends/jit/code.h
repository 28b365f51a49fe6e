#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>

#include "graph/dtype.hpp"

namespace graph::backends::jit {

/// What the schedules need to know of a CPU.
struct Target {
  int vector_bytes = 16;
  int vector_registers = 16;

  int lanes(DType dtype) const { return vector_bytes / static_cast<int>(dtype_size(dtype)); }
};

/// Writes one function. Wherever a vector is expected, a scalar stands for a vector with that value in every lane.
class Code : public llvm::IRBuilder<> {
 public:
  /// Gives the function its entry block.
  Code(llvm::Function& function, const Target& target);

  const Target& target() const { return target_; }
  llvm::Function& function() const { return function_; }
  llvm::Module& module() const { return *function_.getParent(); }

  /// A boolean is a bit in a register and a byte in memory.
  llvm::Type* value_type(DType dtype);
  llvm::Type* memory_type(DType dtype);
  llvm::Constant* integer(std::int64_t value) { return llvm::ConstantInt::getSigned(getInt64Ty(), value); }

  /// Room on the stack for the whole call. LLVM keeps it in registers unless its address is needed.
  llvm::AllocaInst* local(llvm::Type* type, std::int64_t count = 1);
  llvm::Value* load(llvm::AllocaInst* local) { return CreateLoad(local->getAllocatedType(), local); }
  llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(getContext(), "", &function_); }

  /// Runs the body for each `i64` from `begin` up to `end`, which must be greater.
  void loop(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body);
  /// The same, where `end` need not be greater.
  void loop_if_any(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body);
  /// Covers `count` positions with pieces of the first size, what is left with the next, and so on. Each size divides
  /// the one before. The body gets a piece's start, in units of its size, and that size.
  void in_pieces(llvm::Value* count, llvm::ArrayRef<std::int64_t> sizes,
                 llvm::function_ref<void(llvm::Value*, std::int64_t)> body);
  /// Runs the body, off the hot path, when the condition holds.
  void rarely(llvm::Value* condition, llvm::function_ref<void()> body);

  /// Calls a function of `abi.h`.
  llvm::Value* call(const char* name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments);
  /// Returns false from the graph's function when the outcome of such a call is false or null.
  void end_unless(llvm::Value* outcome);

  llvm::Value* spread(llvm::Value* value, int lanes);
  /// A scalar for a single pick. A negative pick leaves its lane undefined.
  llvm::Value* shuffle(llvm::Value* value, llvm::ArrayRef<int> picks);
  /// Appends lanes that hold `filler`.
  llvm::Value* widen(llvm::Value* value, int lanes, llvm::Value* filler);
  /// `a * b + c`, with one rounding where the CPU can.
  llvm::Value* multiply_add(llvm::Value* a, llvm::Value* b, llvm::Value* c);

 private:
  llvm::Function& function_;
  Target target_;
};

/// One for a scalar.
int lanes_of(const llvm::Value* value);
llvm::Type* with_lanes(llvm::Type* element, int lanes);

}  // namespace graph::backends::jit
