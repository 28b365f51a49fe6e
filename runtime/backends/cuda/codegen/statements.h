// Straight-line source in which each expression is computed once, with the arithmetic of positions in a tensor.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph/shape.hpp"

namespace graph::backends::gpu {

/// An element of a box, as the source of each coordinate.
struct Point {
  static Point at(std::string offset, std::int64_t size) { return {{size}, {offset}, std::move(offset)}; }

  Shape shape;
  std::vector<std::string> coordinates;
  std::string offset{};  ///< In row-major order, if that is at hand.
};

class Statements {
 public:
  /// The name of a constant with this value.
  std::string let(std::string_view type, const std::string& value);
  void add(std::string_view statement) { text_ += statement; }
  /// All so far. Their names are forgotten.
  std::string take();

  /// `a * factor + b`, as an `Index`.
  std::string scaled_sum(const std::string& a, std::int64_t factor, const std::string& b);
  std::string offset_of(const Point& point);
  /// The point at the same offset in another shape with as many elements.
  Point reshaped(const Point& point, const Shape& shape);

 private:
  std::string text_;
  std::unordered_map<std::string, std::string> names_;
};

}  // namespace graph::backends::gpu
