#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <utility>
#include <vector>

#include "graph/dtype.hpp"
#include "plan/size.h"

namespace graph::backends::jit {

using plan::Size;
using plan::Sizes;

/// What the schedules need to know of a CPU.
struct Target {
  int vector_bytes = 16;
  int vector_registers = 16;
  bool fuses_multiply_add = false;
  bool has_avx = false;

  /// Whether it has registers for vectors of booleans.
  bool has_masks() const { return vector_bytes >= 64; }
  int lanes(DType dtype) const { return vector_bytes / static_cast<int>(dtype_size(dtype)); }
  /// The same for the elements of a type of the generated code.
  int lanes(const llvm::Type* type) const { return 8 * vector_bytes / static_cast<int>(type->getScalarSizeInBits()); }
};

/// Writes one function. Wherever a vector is expected, a scalar stands for a vector with that value in every lane.
class Code : public llvm::IRBuilder<> {
 public:
  /// Gives the function its entry block.
  Code(llvm::Function& function, const Target& target);
  /// Goes on with a function that has one.
  Code(llvm::BasicBlock& block, const Target& target)
      : IRBuilder(&block), function_(*block.getParent()), target_(target) {}

  const Target& target() const { return target_; }
  llvm::Function& function() const { return function_; }
  llvm::Module& module() const { return *function_.getParent(); }

  /// A boolean is a bit in a register and a byte in memory.
  llvm::Type* value_type(DType dtype);
  llvm::Type* memory_type(DType dtype);
  llvm::Constant* integer(std::int64_t value) { return llvm::ConstantInt::getSigned(getInt64Ty(), value); }

  /// Its symbols must have been bound.
  llvm::Value* size(const Size& size);
  void bind(const ir::Value* symbol, llvm::Value* value) { symbols_[symbol] = value; }

  /// Of two `i64`. Constants give a constant.
  llvm::Value* lesser(llvm::Value* a, llvm::Value* b);
  llvm::Value* greater(llvm::Value* a, llvm::Value* b);

  /// Room on the stack for the whole call. LLVM keeps it in registers unless its address is needed.
  llvm::AllocaInst* local(llvm::Type* type, std::int64_t count = 1);
  /// The same, at the start of a cache line.
  llvm::AllocaInst* aligned_local(llvm::Type* type, std::int64_t count = 1);
  /// A local that starts here with this value.
  llvm::AllocaInst* variable(llvm::Value* initial);
  llvm::Value* load(llvm::AllocaInst* local) { return CreateLoad(local->getAllocatedType(), local); }
  llvm::BasicBlock* new_block() { return llvm::BasicBlock::Create(getContext(), "", &function_); }

  /// Runs the body for each `i64` from `begin` up to `end`, which must be greater.
  void loop(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body);
  /// The same, where `end` need not be greater.
  void loop_if_any(llvm::Value* begin, llvm::Value* end, llvm::function_ref<void(llvm::Value*)> body);
  /// `number * factor` in each lane of a vector of integers. The counter of the innermost loop gets a vector that
  /// counts beside it, which is quicker than spreading it on each trip.
  llvm::Value* multiple_in_lanes(llvm::Value* number, std::int64_t factor, llvm::Type* type);
  /// Runs the body when the condition holds.
  void when(llvm::Value* condition, llvm::function_ref<void()> body, llvm::MDNode* weights = nullptr);
  /// The same, off the hot path.
  void rarely(llvm::Value* condition, llvm::function_ref<void()> body);
  /// Runs only the side that the condition picks, and gives its elements.
  llvm::Value* choose(llvm::Value* condition, llvm::function_ref<llvm::Value*()> if_true,
                      llvm::function_ref<llvm::Value*()> if_false);
  /// A choice that is seldom `unusual`. Between scalars it becomes a branch, so that nothing waits for the condition.
  llvm::Value* unless_rarely(llvm::Value* condition, llvm::Value* unusual, llvm::Value* usual);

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
  struct Counters {
    llvm::PHINode* own = nullptr;
    std::vector<std::pair<llvm::PHINode*, llvm::Constant*>> multiples;  ///< With their steps.
  };

  llvm::Function& function_;
  Target target_;
  llvm::DenseMap<const ir::Value*, llvm::Value*> symbols_;
  Counters counters_;  ///< Of the innermost loop that is being written.
};

/// One for a scalar.
int lanes_of(const llvm::Type* type);
inline int lanes_of(const llvm::Value* value) { return lanes_of(value->getType()); }
llvm::Type* with_lanes(llvm::Type* element, int lanes);
std::vector<llvm::Type*> types_of(llvm::ArrayRef<llvm::Value*> values);

/// A function without a result. What it writes through one pointer, it reaches through no other.
llvm::Function& declare_private(llvm::Module& module, const char* name, llvm::ArrayRef<llvm::Type*> parameters);

}  // namespace graph::backends::jit
