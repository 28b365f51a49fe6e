// What the functions that take several axes share.
#pragma once

#include "graph/yielding.hpp"
#include "operands/sizes.h"

namespace graph::ops {

/// The axes among `rank`, counted from the front. Throws for one that is out of range or comes twice.
Shape resolve_axes(const char* op, const Axes& axes, const Dims& shape, std::size_t rank);
inline Shape resolve_axes(const char* op, const Axes& axes, const Dims& shape) {
  return resolve_axes(op, axes, shape, shape.size());
}

/// The order of `rank` axes in which those of `source` stand at `destination`, and the others keep their order.
Shape order_with_moved(std::size_t rank, const Shape& source, const Shape& destination);

/// 0, 1, ... as `i64` along one axis of a shape, against which it broadcasts.
Operand positions_along(const Dims& shape, int axis);

}  // namespace graph::ops
