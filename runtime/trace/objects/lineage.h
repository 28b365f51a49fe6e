// A pointer to an element of a deque or a list outlives changes around that element. So when the caller's is moved
// into a local, the trace follows where each of its elements gets to.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "graph/staging/object.hpp"

namespace graph::trace {

class Lineage {
 public:
  /// The values of `from` have been copied, where eager code would have handed its elements over.
  void pass(const staging::Buffer& from, bool is_from_caller, const staging::Buffer& to, bool is_to_caller);
  /// Before each change of a container, so that no new element is taken for one that was freed.
  void forget_erased(const staging::Object& container);
  /// Before the object ends.
  void forget(const staging::Object& object);
  /// As `Buffer::trade_displaced` takes them. Empty if every element is where it was.
  std::vector<std::ptrdiff_t> displaced_sources(const staging::Buffer& buffer) const;

 private:
  struct Source {
    std::ptrdiff_t position;
    const void* neighbour;  ///< One element of the same container, which stands for all of them.
  };

  std::unordered_map<const void*, Source> sources_;
};

}  // namespace graph::trace
