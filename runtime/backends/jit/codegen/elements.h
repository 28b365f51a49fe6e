#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "backends/jit/codegen/index.h"
#include "backends/jit/codegen/layout.h"
#include "backends/jit/codegen/packed_values.h"
#include "plan/expression.h"

namespace graph::backends::jit {

/// The address of each buffer that a function uses, by its number in the plan. In the graph's own function, a
/// buffer that trades places or is a view has a variable here, which holds its address.
using Addresses = llvm::DenseMap<std::size_t, llvm::Value*>;

/// Of constant positions that are evenly spaced and within an axis of this size, as a slice with a step has them.
std::optional<std::int64_t> constant_step(const ir::Value* positions, const Size& size);

/// Reads and writes a plan's values by row-major offset. Reading a fused value emits the code that computes it.
class Elements {
 public:
  Elements(Code& code, const plan::Plan& plan, const Addresses& addresses, const PackedValues* packed = nullptr)
      : code_(code), plan_(plan), addresses_(addresses), packed_(packed) {}

  /// The same in another function, whose first parameters are those of this one. Fills `addresses`, and keeps it.
  Elements moved_to(Code& code, Addresses& addresses) const;

  Code& code() const { return code_; }
  const plan::Plan& plan() const { return plan_; }
  llvm::Value* address(std::size_t buffer) const;
  /// Of a stored value's buffer, which may be a slot.
  llvm::Value* home(const ir::Value* value) const { return address(plan_[value].buffer); }
  /// Of its elements.
  llvm::Value* address(const ir::Value* value) const;

  /// Comes before a step's code. It reads the step's open sizes, and gives those that it takes to be equal one symbol.
  void take_sizes(const plan::Expression& expression);
  /// Whether, in this run, no open dimension that the expression broadcasts is repeated. Null if it has none.
  llvm::Value* repeats_nothing(const plan::Expression& expression);
  /// For code that runs only then.
  void assume_no_repeats(const plan::Expression& expression);
  /// Whether it has its first operand's elements, in their order.
  bool only_reshapes(const ir::Node& node) const;
  /// These are in those symbols.
  Size unified(Size size) const;
  Sizes shape(const ir::Value* value) const;
  Size count(const ir::Value* value) const { return unified(plan_.count(value)); }
  Layout layout_of(const ir::Node& node, std::size_t operand) const {
    return Layout::of_operand(node, shape(node.result()), shape(node.operands[operand]));
  }

  /// How many elements of a tiny value are handled at once: all, or one.
  int tiny_lanes(const ir::Value* value) const {
    return packed_ != nullptr && packed_->contains(value) ? static_cast<int>(plan::elements(value)) : 1;
  }
  /// A scalar when every lane has the same element.
  llvm::Value* read(const ir::Value* value, const Index& index);
  void write(const ir::Value* value, const Index& index, llvm::Value* elements);
  /// Computes a primitive that `plan::is_fusible` accepts, or that the plan has fused.
  llvm::Value* compute(const ir::Node& node, const Index& index);
  /// From now on, reading the value gives these elements, whatever the index.
  void bind(const ir::Value* value, llvm::Value* elements) { bound_[value] = elements; }

  /// An element of an `i64` tensor, clamped to an axis of this size.
  Index read_position(const ir::Value* positions, const Index& index, const Size& size);
  /// The offset in a `slice`'s or an `update`'s first operand at which its window starts.
  Index window_start(const ir::Node& node);

 private:
  void unify(const Size& a, const Size& b);
  /// The element at `first + position * stride`, with the position clamped to an axis of this size.
  llvm::Value* read_clamped(const ir::Value* value, const Index& first, const Index& position, const Size& size,
                            const Size& stride);
  /// Zero in a run in which the value has no elements.
  llvm::Value* read_if_any(const ir::Value* value, llvm::function_ref<llvm::Value*()> reader);
  llvm::Value* read_operand(const ir::Node& node, std::size_t operand, const Index& index);
  llvm::Value* compute_elementwise(const ir::Node& node, const Index& index);
  llvm::Value* compute_pad(const ir::Node& node, const Index& index);
  llvm::Value* compute_concat(const ir::Node& node, const Index& index);
  /// Null unless the gather is of single elements of a stored vector, by wrapped indices that are stored too.
  llvm::Value* look_up_by_lanes(const ir::Node& node, const Index& index);
  llvm::Value* compute_gather(const ir::Node& node, const Index& index);

  Code& code_;
  const plan::Plan& plan_;
  const Addresses& addresses_;
  const PackedValues* packed_;
  llvm::DenseMap<const ir::Value*, llvm::Value*> bound_;
  bool has_no_repeats_ = false;
  int choices_ = 0;  ///< How many reads around the current one are generated twice.
  std::vector<const ir::Value*> symbols_;
  std::vector<std::pair<const ir::Value*, Size>> replacements_;  ///< Of symbols, in the order in which they apply.
};

}  // namespace graph::backends::jit
