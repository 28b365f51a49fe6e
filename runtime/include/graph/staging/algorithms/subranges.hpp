// A `std::ranges::subrange` of an array, as algorithms return it. It is its two iterators.
#pragma once

#include "graph/staging/algorithms/ranges.hpp"

namespace graph::staging {

/// Told by its members, so that a program without one needs no <ranges>.
template <class T>
concept Subrange = requires(T& range) {
  range.advance(1).begin();
  range.next();
} && sizeof(T) == 2 * sizeof(void*);

/// Its start for 0, and its end for 1.
template <Subrange T>
const auto& end_of_subrange(const T& range, std::size_t which) {
  return reinterpret_cast<const decltype(range.begin())*>(__builtin_addressof(range))[which];
}

template <Subrange T>
struct LibraryWalk<T> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const T& range, Walker& walker) {
    for (const std::size_t which : {0, 1}) staging::walk(reach, staging::end_of_subrange(range, which), walker);
  }
};

namespace algorithms {

template <Subrange T>
auto all(const T& range) {
  return algorithms::between(staging::placed(staging::end_of_subrange(range, 0)), staging::end_of_subrange(range, 1));
}

}  // namespace algorithms
}  // namespace graph::staging
