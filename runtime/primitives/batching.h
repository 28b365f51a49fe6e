// Rules that run a primitive for many items at once. A *batched* value has one row for each item, along a first axis
// that the primitive knows nothing of. The other operands are the same for all items.
#pragma once

#include <vector>

#include "operands/sizes.h"

namespace graph::batching {

using ir::Dim;
using ir::Dims;
using ir::Op;
using ops::Operand;

/// One use of a primitive, of which some operand is batched.
struct BatchContext {
  /// The operand with a row for each item, even if those are all the same.
  Operand batched(std::size_t position) const;
  /// A batched operand with axes of size 1 after its first, so that each item has that rank.
  Operand aligned(std::size_t position, std::size_t item_rank) const;
  /// The shape that one item has of an operand.
  Dims item_shape(std::size_t position) const;
  Dims with_items(const Dims& item) const { return detail::joined(Dims{items}, item); }

  Op op;
  ir::Attributes attributes;
  Dims shape;                     ///< That attribute, with names.
  std::vector<Operand> operands;  ///< Without those that are its sizes.
  std::vector<bool> is_batched;
  Dim items;
};

/// Runs the op's rule, whose results are all batched. Throws `InternalError` for a record that lacks one.
std::vector<Operand> batched_results(const BatchContext& context);

/// For an op that takes any number of leading axes, such as a factorisation.
std::vector<Operand> over_leading_axes(const BatchContext& context);
/// For one that works along its `axis` attribute, and keeps the other axes apart.
std::vector<Operand> along_next_axis(const BatchContext& context);
/// For one that has none. It throws when it is needed.
std::vector<Operand> refuse_batching(const BatchContext& context);

/// Keeps the order of the other axes.
Operand move_axis(const Operand& x, std::size_t from, std::size_t to);

}  // namespace graph::batching
