// Walks over arrays that are broadcast, transposed or windowed.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "graph/detail/array.hpp"

namespace graph::kernels {

/// The distance in elements between neighbours, on each axis.
using Strides = std::array<std::int64_t, Shape::kMaxRank>;

Strides row_major_strides(const Shape& shape);
/// For reading an array of shape `from` as one of `rank` axes that it broadcasts to.
Strides broadcast_strides(const Shape& from, std::size_t rank);

/// Visits a shape in row-major order for a few strided arrays at once, in rows as long as their strides allow.
class RowWalk {
 public:
  static constexpr std::size_t kMaxArrays = 3;

  RowWalk(const Shape& shape, std::span<const Strides> strides);

  bool done() const { return rows_left_ == 0; }
  void next();
  void skip(std::int64_t rows);
  std::int64_t length() const { return axes_[0].size; }
  /// Where the current row starts in an array, and its stride there.
  std::int64_t offset(std::size_t array) const { return offsets_[array]; }
  std::int64_t step(std::size_t array) const { return axes_[0].strides[array]; }
  /// How many rows from this one on are evenly spaced, and how far apart they are in an array.
  std::int64_t even_rows() const { return axes_[1].size - axes_[1].position; }
  std::int64_t row_step(std::size_t array) const { return axes_[1].strides[array]; }

 private:
  struct Axis {
    std::int64_t size = 1, position = 0;
    std::array<std::int64_t, kMaxArrays> strides{};
  };

  std::array<Axis, Shape::kMaxRank> axes_;  ///< Innermost first.
  std::size_t rank_ = 0;
  std::array<std::int64_t, kMaxArrays> offsets_{};
  std::int64_t rows_left_ = 0;
};

/// Where the elements of a box lie in an array.
struct Layout {
  Strides strides{};
  std::int64_t offset = 0;
};

void copy_box(const Shape& box, const detail::Array& source, const Layout& from, detail::Array& target,
              const Layout& to);
/// The box as an array of its own.
detail::Array extract_box(const Shape& box, const detail::Array& source, const Layout& from);

/// Consecutive elements from an offset on. They are a view only if that is most of a large array, since a view keeps
/// all of it, and makes the next write to it copy all of it.
detail::Array stretch_of(const detail::Array& source, const Shape& shape, std::int64_t offset);

detail::Array zeroed_array(DType dtype, const Shape& shape);

/// A shape as three axes: all before one axis, that axis, and all after it.
struct AroundAxis {
  AroundAxis(const Shape& shape, int axis);

  /// A line is the `size` elements, `inner` apart, that differ only on the axis.
  std::int64_t lines() const { return outer * inner; }
  std::int64_t line_start(std::int64_t line) const { return line / inner * size * inner + line % inner; }

  std::int64_t outer = 1, size = 1, inner = 1;
};

}  // namespace graph::kernels
