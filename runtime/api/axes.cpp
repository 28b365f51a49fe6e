#include "api/axes.h"

#include <algorithm>

#include "graph/arrangement.hpp"
#include "graph/ops.hpp"
#include "operands/splits.h"

namespace graph::ops {

Shape resolve_axes(const char* op, const Axes& axes, const Dims& shape, std::size_t rank) {
  Shape resolved;
  for (std::size_t axis = 0; axes.are_all() && axis < rank; ++axis) resolved.push_back(static_cast<std::int64_t>(axis));
  for (const std::int64_t given : axes.listed()) {
    const int axis = detail::resolve_axis(op, given, shape, rank);
    if (std::ranges::count(resolved, axis) > 0)
      raise(op, ": axes ", axes.listed(), " name an axis of shape ", shape, " twice");
    resolved.push_back(axis);
  }
  return resolved;
}

Shape order_with_moved(std::size_t rank, const Shape& source, const Shape& destination) {
  Shape order;
  std::int64_t next = 0;
  while (order.size() < rank) {
    while (std::ranges::count(source, next) > 0) ++next;
    const auto* moved = std::ranges::find(destination, std::ssize(order));
    order.push_back(moved != destination.end() ? source[moved - destination.begin()] : next++);
  }
  return order;
}

Operand positions_along(const Dims& shape, int axis) {
  Dims lined_up{shape[axis]};
  while (lined_up.size() + axis < shape.size()) lined_up.push_back(1);
  return reshape(iota(shape[axis], i64), lined_up);
}

}  // namespace graph::ops

namespace graph {

using namespace ops;

template <>
Tensor moveaxis(const TensorArgument& x, const Axes& source, const Axes& destination) {
  const Dims whole = read_shape(x, "moveaxis");
  const Shape from = resolve_axes("moveaxis", source, whole), to = resolve_axes("moveaxis", destination, whole);
  if (from.size() != to.size()) raise("moveaxis: cannot move axes ", from, " of shape ", whole, " to ", to);
  return transpose(x, order_with_moved(whole.size(), from, to));
}

template <>
Tensor swapaxes(const TensorArgument& x, HostInt first, HostInt second) {
  const Dims whole = read_shape(x, "swapaxes");
  Shape order = resolve_axes("swapaxes", none, whole);
  std::swap(order[detail::resolve_axis("swapaxes", first, whole)],
            order[detail::resolve_axis("swapaxes", second, whole)]);
  return transpose(x, order);
}

template <>
Tensor expand_dims(const TensorArgument& x, const Axes& axes) {
  const Dims whole = read_shape(x, "expand_dims");
  if (axes.are_all()) raise("expand_dims: name the axes to add to shape ", whole);
  Shape added = resolve_axes("expand_dims", axes, whole, whole.size() + axes.listed().size());
  std::ranges::sort(added);
  Tensor expanded = x;
  for (const std::int64_t axis : added) expanded = expand_dims(expanded, axis);
  return expanded;
}

template <>
Tensor squeeze(const TensorArgument& x, const Axes& axes) {
  const Operand value = read(x, "squeeze");
  const Shape dropped = resolve_axes("squeeze", axes, shape(value));
  Dims kept;
  for (std::size_t axis = 0; axis < rank(value); ++axis) {
    const Dim size = shape(value)[axis];
    if (axes.are_all() ? on_host(size) != 1 : std::ranges::count(dropped, axis) == 0) {
      kept.push_back(size);
    } else {
      require_sizes(are_equal(size, 1), "squeeze: axis ", axis, " of shape ", shape(value), " does not have size 1");
    }
  }
  return result(ops::reshape(value, kept), value.weak);
}

template <>
Tensor flip(const TensorArgument& x, const Axes& axes) {
  Tensor flipped = x;
  for (const std::int64_t axis : resolve_axes("flip", axes, read_shape(x, "flip"))) flipped = flip(flipped, axis);
  return flipped;
}

}  // namespace graph
