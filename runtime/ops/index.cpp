// Ops that take indices.
#include <algorithm>

#include "graph/ops.hpp"
#include "ops/place.h"
#include "ops/promote.h"

namespace graph {

using namespace ops;

Tensor narrow(const Tensor& x, HostInt axis, const Tensor& start, HostInt length) {
  return take_window("narrow", x, axis, start, length);
}

Tensor slice(const Tensor& x, HostInt axis, HostInt begin, HostInt end) {
  const Shape whole = shape(read(x, "slice"));
  const std::int64_t size = whole[detail::resolve_axis("slice", axis, whole)];
  const auto clamped = [&](std::int64_t bound) {
    return std::clamp<std::int64_t>(bound < 0 ? bound + size : bound, 0, size);
  };
  return take_window("slice", x, axis, clamped(begin), std::max<std::int64_t>(clamped(end) - clamped(begin), 0));
}

Tensor take(const Tensor& x, const Tensor& indices, HostInt axis) { return take_part("take", x, axis, indices); }

Tensor take_along_axis(const Tensor& x, const Tensor& indices, HostInt axis) {
  constexpr const char* kOp = "take_along_axis";
  const Operand values = read(x, kOp), positions = read(indices, kOp);
  const int along = detail::resolve_axis(kOp, axis, shape(values));
  std::optional<Shape> across;
  if (rank(positions) == rank(values)) {
    across = detail::broadcast_shapes(detail::with_dimension(shape(values), along, 1),
                                      detail::with_dimension(shape(positions), along, 1));
  }
  if (!across)
    raise(kOp, ": indices of shape ", shape(positions), " do not fit shape ", shape(values), " on axis ", along);
  const auto spread = [&](const Operand& operand) {
    return broadcast(operand, detail::with_dimension(*across, along, shape(operand)[along]));
  };
  const Operand checked = checked_indices(kOp, positions, shape(values), along);
  return result(apply(Op::gather_along, {.axis = along}, spread(values), spread(checked)), values.weak);
}

Tensor scatter_add(const Tensor& x, const Tensor& indices, const Tensor& updates, HostInt axis) {
  constexpr const char* kOp = "scatter_add";
  const Operand target = read(x, kOp), positions = read(indices, kOp), added = read(updates, kOp);
  const int along = detail::resolve_axis(kOp, axis, shape(target));
  const Shape picked = detail::with_axis_replaced(shape(target), along, shape(positions));
  if (!detail::broadcasts_to(shape(added), picked)) {
    raise(kOp, ": updates of shape ", shape(added), " do not broadcast to ", picked, ", which indices of shape ",
          shape(positions), " pick from shape ", shape(target));
  }
  const ElementType common = arithmetic_type(common_type(target, added));
  const Operand checked = checked_indices(kOp, positions, shape(target), along);
  return result(apply(Op::scatter_add, {.axis = along}, cast(target, common.dtype), checked,
                      broadcast(cast(added, common.dtype), picked)),
                common.weak);
}

Tensor one_hot(const Tensor& indices, HostInt depth, DType dtype) {
  const Operand classes = read(indices, "one_hot");
  const Shape encoded = detail::joined(shape(classes), {depth});
  detail::require_valid_shape("one_hot", encoded);
  const Operand checked = checked_indices("one_hot", classes, encoded, static_cast<int>(rank(classes)));
  return result(cast(map(Op::equal, insert_axis(checked, rank(classes)), iota(depth, i64)), dtype), false);
}

}  // namespace graph
