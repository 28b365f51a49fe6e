#pragma once

#include <algorithm>
#include <cstdint>
#include <ostream>

#include "core/shapes.h"
#include "graph/detail/array.hpp"

namespace graph::ir {

using detail::Array;
using detail::is_open;
using detail::kOpen;

/// Weakness is settled while tracing, so it is no part of a graph's types.
struct Type {
  DType dtype = f32;
  /// Each dimension is a constant, or `kOpen`.
  Shape shape;
  bool operator==(const Type&) const = default;
};

inline bool is_open(const Type& type) { return is_open(type.shape); }
inline Type type_of(const Array& array) { return {array.dtype(), array.shape()}; }

/// Whether a tensor can be a value of the type, whose dimensions may be open.
inline bool conforms(const Array& array, const Type& type) {
  const auto fits = [](std::int64_t size, std::int64_t wanted) { return is_open(wanted) || size == wanted; };
  return array.dtype() == type.dtype && std::ranges::equal(array.shape(), type.shape, fits);
}

/// Prints `f32[2, 3]`.
inline std::ostream& operator<<(std::ostream& out, const Type& type) { return out << type.dtype << type.shape; }

}  // namespace graph::ir
