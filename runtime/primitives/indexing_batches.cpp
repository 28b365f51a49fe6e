#include "primitives/indexing_batches.h"

#include <algorithm>

namespace graph::batching {
namespace {

using namespace ops;

Operand clamped(const Operand& positions, Dim last) {
  return map(Op::minimum, map(Op::maximum, positions, value_of(0)), value_of(last));
}

/// A batched first operand and its batched indices, as those of a single use along the same axis.
struct Merged {
  explicit Merged(const BatchContext& c) : axis(static_cast<std::size_t>(c.attributes.axis)) {
    const Operand moved = move_axis(c.batched(0), 0, axis);
    const Dim length = c.item_shape(0)[axis];
    apart = shape(moved);
    whole = reshape(moved, detail::with_dimension(c.item_shape(0), axis, combined(Op::multiply, c.items, length)));
    Operand firsts = map(Op::multiply, iota(c.items, i64), value_of(length));
    while (rank(firsts) < rank(c.operands[1])) firsts = insert_axis(firsts, 1);
    indices = map(Op::add, firsts, clamped(c.operands[1], combined(Op::subtract, length, 1)));
  }

  std::size_t axis;
  Dims apart;  ///< The shape of `whole` with the two axes apart.
  Operand whole, indices;
};

bool has_own_starts(const BatchContext& c, std::size_t first) {
  return std::find(c.is_batched.begin() + static_cast<std::ptrdiff_t>(first), c.is_batched.end(), true) !=
         c.is_batched.end();
}

/// The first operands batched, and a start on the items' axis before the others.
std::vector<Operand> with_shared_starts(const BatchContext& c, std::size_t first) {
  std::vector<Operand> operands = c.operands;
  for (std::size_t i = 0; i < first; ++i) operands[i] = c.batched(i);
  operands.insert(operands.begin() + static_cast<std::ptrdiff_t>(first), value_of(0));
  return operands;
}

/// Each item's window of `x`, at the starts that are the operands from `first` on.
Operand own_windows(const BatchContext& c, Operand x, bool is_batched, const Dims& window, std::size_t first) {
  for (std::size_t axis = 0; axis < window.size(); ++axis) {
    if (window[axis] == c.item_shape(0)[axis]) continue;
    const Operand start = clamped(c.batched(first + axis), combined(Op::subtract, c.item_shape(0)[axis], window[axis]));
    const Operand positions = map(Op::add, insert_axis(start, 1), iota(window[axis], i64));
    x = batch_gather(
        {Op::gather, {.axis = static_cast<int>(axis)}, {}, {x, positions}, {is_batched, true}, c.items})[0];
    is_batched = true;
  }
  return is_batched ? x : broadcast(x, c.with_items(window));
}

}  // namespace

std::vector<Operand> batch_gather(const BatchContext& c) {
  const auto axis = static_cast<std::size_t>(c.attributes.axis);
  if (!c.is_batched[1]) return {apply(Op::gather, {.axis = c.attributes.axis + 1}, c.operands[0], c.operands[1])};
  if (!c.is_batched[0]) return {move_axis(apply(Op::gather, c.attributes, c.operands[0], c.operands[1]), axis, 0)};
  const Merged merged(c);
  return {move_axis(apply(Op::gather, c.attributes, merged.whole, merged.indices), axis, 0)};
}

std::vector<Operand> batch_scatter(const BatchContext& c) {
  if (!c.is_batched[1])
    return {apply(c.op, {.axis = c.attributes.axis + 1}, c.batched(0), c.operands[1], c.batched(2))};
  const Merged merged(c);
  const Operand whole =
      apply(c.op, c.attributes, merged.whole, merged.indices, move_axis(c.batched(2), 0, merged.axis));
  return {move_axis(reshape(whole, merged.apart), merged.axis, 0)};
}

std::vector<Operand> batch_slice(const BatchContext& c) {
  if (has_own_starts(c, 1)) return {own_windows(c, c.operands[0], c.is_batched[0], c.shape, 1)};
  std::vector<Operand> operands = with_shared_starts(c, 1);
  return {apply_shaped(Op::slice, operands, c.with_items(c.shape))};
}

std::vector<Operand> batch_update(const BatchContext& c) {
  if (!has_own_starts(c, 2)) {
    std::vector<Operand> operands = with_shared_starts(c, 2);
    return {apply_all(Op::update, operands)};
  }
  const Dims item = c.item_shape(0);
  const Operand offsets = own_windows(c, reshape(iota(count(item), i64), item), false, c.item_shape(1), 2);
  const Operand flat = reshape(c.batched(0), {c.items, count(item)});
  const BatchContext scatter{Op::scatter, {}, {}, {flat, offsets, c.batched(1)}, {true, true, true}, c.items};
  return {reshape(batch_scatter(scatter)[0], c.with_items(item))};
}

}  // namespace graph::batching
