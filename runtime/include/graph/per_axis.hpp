#pragma once

#include <type_traits>

#include "graph/shape.hpp"

namespace graph::nn {

/// One number for all the axes that a window moves along, or a list with one for each.
class PerAxis : public Shape {
 public:
  using Shape::Shape;
  PerAxis(const Shape& sizes) : Shape(sizes) {}
  template <class T>
    requires std::is_convertible_v<T, HostInt>
  PerAxis(T size) : Shape{HostInt(size)} {}
};

}  // namespace graph::nn
