#pragma once

#include <cstdint>
#include <ostream>

#include "graph/detail/array.hpp"

namespace graph::ir {

using detail::Array;

/// Weakness is settled while tracing, so it is no part of a graph's types.
struct Type {
  DType dtype = f32;
  /// Dimensions from zero up are constants. The negative ones are kept for naming run-time sizes.
  Shape shape;
  bool operator==(const Type&) const = default;
};

inline Type type_of(const Array& array) { return {array.dtype(), array.shape()}; }

/// Prints `f32[2, 3]`.
inline std::ostream& operator<<(std::ostream& out, const Type& type) { return out << type.dtype << type.shape; }

}  // namespace graph::ir
