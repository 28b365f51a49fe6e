#pragma once

#include "graph/detail/contents.hpp"

namespace graph::detail {

/// What a tensor has beside its elements. A trace settles it, so it is no part of a graph's types.
struct Traits {
  bool weak = false;
  Home home = Home::own;
  bool operator==(const Traits&) const = default;
};

inline Traits traits_of(const Contents& x) { return {x.weak, x.home}; }

inline Contents with_traits(Contents x, Traits traits) {
  x.weak = traits.weak;
  x.home = traits.home;
  return x;
}

}  // namespace graph::detail
