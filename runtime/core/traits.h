#pragma once

#include "graph/detail/contents.hpp"

namespace graph::detail {

/// What a tensor has beside its elements. A trace settles it, so it is no part of a graph's types.
struct Traits {
  bool weak = false;
  DevicePlacement placement = DevicePlacement::own;
  bool operator==(const Traits&) const = default;
};

inline Traits traits_of(const Contents& x) { return {x.weak, x.placement}; }

inline Contents with_traits(Contents x, Traits traits) {
  x.weak = traits.weak;
  x.placement = traits.placement;
  return x;
}

}  // namespace graph::detail
