#pragma once

#include <cstddef>

#include "graph/detail/array.hpp"

namespace graph::detail {

/// Makes arrays of one type, whose shape is checked and whose size is worked out only once.
class Allocator {
 public:
  /// Throws as the constructor of `Array` does.
  Allocator(DType dtype, const Shape& shape);

  /// Replaces the array by a new one on the host, and returns its uninitialised elements.
  void* allocate_into(Array& array) const;

 private:
  DType dtype_;
  Shape shape_;
  std::size_t bytes_;
};

}  // namespace graph::detail
