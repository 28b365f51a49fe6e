#pragma once

#include <algorithm>

#include "graph/dtype.hpp"

namespace graph::detail {

/// A dtype, and whether it came from C++ numbers alone.
struct ElementType {
  DType dtype;
  bool weak;
  bool operator==(const ElementType&) const = default;
};

/// bool < integer < float.
constexpr int kind_of(DType dtype) {
  if (dtype == boolean) return 0;
  return is_floating(dtype) ? 2 : 1;
}

/// The higher dtype wins, but a weak one yields to an ordinary one of the same or a higher kind.
constexpr ElementType promote(ElementType a, ElementType b) {
  if (a.weak == b.weak) return {std::max(a.dtype, b.dtype), a.weak};
  const ElementType weak = a.weak ? a : b, ordinary = a.weak ? b : a;
  return kind_of(ordinary.dtype) >= kind_of(weak.dtype) ? ordinary : weak;
}

}  // namespace graph::detail
