#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <string_view>

#include "core/raise.h"
#include "graph/shape.hpp"

namespace graph::detail {

/// In a type, a dimension that only a run knows.
inline constexpr std::int64_t kOpen = std::numeric_limits<std::int64_t>::min();
constexpr bool is_open(std::int64_t dimension) { return dimension == kOpen; }
inline bool is_open(const Shape& shape) { return std::ranges::find(shape, kOpen) != shape.end(); }
/// The shape with `size` for each open dimension.
Shape with_open_as(Shape shape, std::int64_t size);

// The templates take a `Shape` or an `ir::Dims`.

// `Shape::elements` needs a fixed shape. These hold only where they do on every run.
template <class S>
bool has_no_elements(const S& shape) {
  return std::ranges::any_of(shape, [](auto dimension) { return dimension == 0; });
}
template <class S>
bool has_one_element(const S& shape) {
  return std::ranges::all_of(shape, [](auto dimension) { return dimension == 1; });
}

inline constexpr std::int64_t kMaxElements = std::int64_t{1} << 40;
/// Throws `Error` for a negative dimension or an absurd size. Past it, no product of dimensions overflows.
void require_valid_shape(std::string_view op, const Shape& shape);

/// The shape that both broadcast to, if there is one.
std::optional<Shape> broadcast_shapes(const Shape& a, const Shape& b);
inline bool broadcasts_to(const Shape& from, const Shape& to) { return broadcast_shapes(from, to) == to; }

/// The dimensions from `begin` up to `end`.
template <class S>
S dimensions(const S& shape, std::size_t begin, std::size_t end) {
  S part;
  for (std::size_t axis = begin; axis < end; ++axis) part.push_back(shape[axis]);
  return part;
}

template <class S>
S joined(S front, const std::type_identity_t<S>& back) {
  for (const auto dimension : back) front.push_back(dimension);
  return front;
}

template <class S>
S with_dimension(S shape, std::size_t axis, std::ranges::range_value_t<S> size) {
  shape[axis] = size;
  return shape;
}

template <class S>
S without_axis(S shape, std::size_t axis) {
  shape.erase(axis);
  return shape;
}

/// The shape with `inner` in place of one axis.
template <class S>
S with_axis_replaced(const S& shape, std::size_t axis, const S& inner) {
  return joined(joined(dimensions(shape, 0, axis), inner), dimensions(shape, axis + 1, shape.size()));
}

/// Whether `axes` holds each of 0, ..., rank - 1 once.
bool is_permutation(const Shape& axes, std::size_t rank);

/// The position of an axis that may count from the end, among `rank` axes. Throws `Error` when there is none.
template <class S>
int resolve_axis(std::string_view op, std::int64_t axis, const S& shape, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) raise(op, ": axis ", axis, " is out of range for shape ", shape);
  return static_cast<int>(axis < 0 ? axis + count : axis);
}
template <class S>
int resolve_axis(std::string_view op, std::int64_t axis, const S& shape) {
  return resolve_axis(op, axis, shape, shape.size());
}

/// A shape for `reshape`, with 1 for its -1. Throws `Error` unless that is valid.
Shape without_unknown(std::string_view op, const Shape& wanted);
/// `wanted` with its -1, if it has one, filled in. Throws `Error` unless that has as many elements as `from`.
Shape resolve_reshape(std::string_view op, const Shape& from, const Shape& wanted);

}  // namespace graph::detail
