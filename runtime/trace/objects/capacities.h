#pragma once

#include <cstddef>
#include <vector>

#include "graph/staging/object.hpp"

namespace graph::trace {

/// The room that an object's vectors and strings have beyond their sizes, which a copy of it lacks. Code that has
/// reserved relies on it, to keep its pointers valid.
class Capacities {
 public:
  explicit Capacities(const staging::Object& object);

  bool empty() const { return capacities_.empty(); }
  /// For an object of the same structure. Its elements may move.
  void reserve_in(const staging::Object& copy) const;

 private:
  std::vector<std::size_t> capacities_;  ///< In the order of a walk, up to the last one that is not zero.
};

}  // namespace graph::trace
