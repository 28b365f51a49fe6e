// Ops that take indices.
#include "api/place.h"
#include "api/selection.h"
#include "graph/ops.hpp"
#include "operands/promote.h"

namespace graph {

using namespace ops;

Tensor narrow(const Tensor& x, HostInt axis, const Tensor& start, WindowBound length) {
  return take_window("narrow", x, axis, start, length);
}

Tensor slice(const Tensor& x, HostInt axis, WindowBound begin, WindowBound end) {
  if (is_split(x)) return by_case(slice, x, axis, begin, end);
  const Operand whole = read(x, "slice");
  const int along = detail::resolve_axis("slice", axis, shape(whole));
  const Dim size = shape(whole)[along];
  const Dim first = clamped_bound(given_bound("slice", "the beginning", begin), size);
  const Dim last = clamped_bound(given_bound("slice", "the end", end), size);
  const Dim length = first == 0 ? last : combined(Op::maximum, combined(Op::subtract, last, first), 0);
  return detail::make_tensor(read_part(whole, {IndexStep::Kind::window, shape(whole), along, value_of(first), length}));
}

Tensor take(const Tensor& x, const Tensor& indices, HostInt axis) { return take_part("take", x, axis, indices); }

Tensor take_along_axis(const Tensor& x, const Tensor& indices, HostInt axis) {
  if (is_split(x, indices)) return by_case(take_along_axis, x, indices, axis);
  constexpr const char* kOp = "take_along_axis";
  const Operand values = read(x, kOp), positions = read(indices, kOp);
  const int along = detail::resolve_axis(kOp, axis, shape(values));
  const bool has_rank = rank(positions) == rank(values);
  const Broadcast across(detail::with_dimension(shape(values), along, 1),
                         has_rank ? detail::with_dimension(shape(positions), along, 1) : Dims{});
  require_sizes(both(constant(has_rank, boolean), across.fits), kOp, ": indices of shape ", shape(positions),
                " do not fit shape ", shape(values), " on axis ", along);
  const auto widened = [&](const Operand& operand) {
    return spread(operand, detail::with_dimension(across.shape, along, shape(operand)[along]));
  };
  const Operand checked = checked_indices(kOp, positions, shape(values), along);
  return result(apply(Op::gather_along, {.axis = along}, widened(values), widened(checked)), values.weak);
}

Tensor scatter_add(const Tensor& x, const Tensor& indices, const Tensor& updates, HostInt axis) {
  if (is_split(x, indices, updates)) return by_case(scatter_add, x, indices, updates, axis);
  constexpr const char* kOp = "scatter_add";
  const Operand target = read(x, kOp), positions = read(indices, kOp), added = read(updates, kOp);
  const int along = detail::resolve_axis(kOp, axis, shape(target));
  const Dims picked = detail::with_axis_replaced(shape(target), along, shape(positions));
  require_sizes(can_broadcast(shape(added), picked), kOp, ": updates of shape ", shape(added), " do not broadcast to ",
                picked, ", which indices of shape ", shape(positions), " pick from shape ", shape(target));
  const ElementType common = arithmetic_type(common_type(target, added));
  const Operand checked = checked_indices(kOp, positions, shape(target), along);
  return result(apply(Op::scatter_add, {.axis = along}, cast(target, common.dtype), checked,
                      spread(cast(added, common.dtype), picked)),
                common.weak);
}

Tensor one_hot(const Tensor& indices, HostInt depth, DType dtype) {
  if (is_split(indices)) return by_case(one_hot, indices, depth, dtype);
  const Operand classes = read(indices, "one_hot");
  const Dims encoded = detail::joined(shape(classes), {given_size(depth)});
  require_valid("one_hot", encoded);
  const Operand checked = checked_indices("one_hot", classes, encoded, static_cast<int>(rank(classes)));
  return result(cast(map(Op::equal, insert_axis(checked, rank(classes)), iota(encoded.back(), i64)), dtype), false);
}

}  // namespace graph
