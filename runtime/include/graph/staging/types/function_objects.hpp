// Classes of the standard library that hold nothing, such as `std::plus` and `std::monostate`.
#pragma once

#include <type_traits>

#include "graph/staging/walk.hpp"

namespace graph::staging {

template <class T>
  requires std::is_empty_v<T> && (!requires(const T& range) { range.begin(); }) &&
           (!requires(const T& bits) { bits.to_ullong(); })
struct LibraryWalk<T> {
  template <class Twins>
  static void walk(Reach<Twins> /*reach*/, const T& /*object*/, Walker& /*walker*/) {}
};

}  // namespace graph::staging
