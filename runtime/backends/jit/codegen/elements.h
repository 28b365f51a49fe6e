#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstddef>

#include "backends/jit/codegen/index.h"
#include "plan/plan.h"

namespace graph::backends::jit {

/// The address of each buffer that a function uses, by its number in the plan. In the graph's own function, a
/// buffer that trades places or is a view has a variable here, which holds its address.
using Addresses = llvm::DenseMap<std::size_t, llvm::Value*>;

/// Reads and writes a plan's values by row-major offset. Reading a fused value emits the code that computes it.
class Elements {
 public:
  Elements(Code& code, const plan::Plan& plan, const Addresses& addresses)
      : code_(code), plan_(plan), addresses_(addresses) {}

  /// The same in another function, whose first parameters are those of this one. Fills `addresses`, and keeps it.
  Elements moved_to(Code& code, Addresses& addresses) const;

  Code& code() const { return code_; }
  const plan::Plan& plan() const { return plan_; }
  llvm::Value* address(std::size_t buffer) const;
  /// Of a stored value's buffer, which for an open one is its slot.
  llvm::Value* home(const ir::Value* value) const { return address(plan_[value].buffer); }
  /// Of its elements.
  llvm::Value* address(const ir::Value* value) const;

  /// A value's first dimension, as an `i64`.
  llvm::Value* rows(const ir::Value* value);
  /// The same for the tall result of a primitive, before it is computed.
  llvm::Value* rows_of(const ir::Node& node);
  /// Null unless the value is open.
  llvm::Value* open_rows(const ir::Value* value) { return plan_.is_open(value) ? rows(value) : nullptr; }

  /// A scalar when every lane has the same element.
  llvm::Value* read(const ir::Value* value, const Index& index);
  void write(const ir::Value* value, const Index& index, llvm::Value* elements);
  /// Computes a primitive that `plan::is_fusible` accepts.
  llvm::Value* compute(const ir::Node& node, const Index& index);
  /// From now on, reading the value gives these elements, whatever the index.
  void bind(const ir::Value* value, llvm::Value* elements) { bound_[value] = elements; }

  /// An element of an `i64` tensor, clamped to an axis of this size.
  Index read_position(const ir::Value* positions, const Index& index, std::int64_t size);
  /// The offset in a `slice`'s or an `update`'s first operand at which its window starts.
  Index window_start(const ir::Node& node);

 private:
  /// A row of `whole` at which a window fits, where only the run knows one of the two.
  Index read_open_position(llvm::Value* position, const ir::Value* whole, llvm::Value* window_rows);
  llvm::Value* read_operand(const ir::Node& node, std::size_t operand, const Index& index);
  llvm::Value* compute_elementwise(const ir::Node& node, const Index& index);
  llvm::Value* compute_pad(const ir::Node& node, const Index& index);
  llvm::Value* compute_gather(const ir::Node& node, const Index& index);

  Code& code_;
  const plan::Plan& plan_;
  const Addresses& addresses_;
  llvm::DenseMap<const ir::Value*, llvm::Value*> bound_;
};

}  // namespace graph::backends::jit
