#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "graph/shape.hpp"

namespace graph::detail {

/// A dimension that only a run knows. `ir/sizes.h` gives such dimensions names, which are just above this.
inline constexpr std::int64_t kOpen = std::numeric_limits<std::int64_t>::min();
constexpr bool is_open(std::int64_t dimension) { return dimension < kOpen / 2; }
inline bool is_open(const Shape& shape) {
  return std::ranges::any_of(shape, [](std::int64_t dimension) { return is_open(dimension); });
}
/// The shape with `size` for each open dimension.
Shape with_open_as(Shape shape, std::int64_t size);

// `Shape::elements` needs a fixed shape. These hold only where they do on every run.
inline bool has_no_elements(const Shape& shape) { return std::ranges::find(shape, 0) != shape.end(); }
inline bool has_one_element(const Shape& shape) {
  return std::ranges::all_of(shape, [](std::int64_t dimension) { return dimension == 1; });
}

/// Throws `Error` for a negative dimension or an absurd size. Past it, no product of dimensions overflows.
void require_valid_shape(std::string_view op, const Shape& shape);

/// The shape that both broadcast to, if there is one.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);
inline bool broadcasts_to(const Shape& from, const Shape& to) { return broadcast_shapes(from, to) == to; }

/// The dimensions from `begin` up to `end`.
Shape dimensions(const Shape& shape, std::size_t begin, std::size_t end);
Shape joined(Shape front, const Shape& back);
Shape with_dimension(Shape shape, std::size_t axis, std::int64_t size);
Shape without_axis(Shape shape, std::size_t axis);
/// The shape with `inner` in place of one axis.
Shape with_axis_replaced(const Shape& shape, std::size_t axis, const Shape& inner);

/// Whether `axes` holds each of 0, ..., rank - 1 once.
bool is_permutation(const Shape& axes, std::size_t rank);

/// The position of an axis that may count from the end, among `rank` axes. Throws `Error` when there is none.
int resolve_axis(std::string_view op, std::int64_t axis, const Shape& shape, std::size_t rank);
inline int resolve_axis(std::string_view op, std::int64_t axis, const Shape& shape) {
  return resolve_axis(op, axis, shape, shape.size());
}

/// A shape for `reshape`, with 1 for its -1. Throws `Error` unless that is valid.
Shape without_unknown(std::string_view op, const Shape& wanted);
/// `wanted` with its -1, if it has one, filled in. Throws `Error` unless that has as many elements as `from`.
Shape resolve_reshape(std::string_view op, const Shape& from, const Shape& wanted);

}  // namespace graph::detail
