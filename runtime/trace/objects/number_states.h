#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "trace/objects/layout.h"
#include "trace/trace.h"

namespace graph::trace {

/// What must follow the bytes of objects into a copy, or through a move: the states of their numbers and buffers, in
/// the order of a walk.
class NumberStates {
 public:
  void copy_from(Trace& trace, const staging::Object& source);
  /// Removes the cells of a local, but for those of arrays in its own bytes, which a move only copies.
  void take_from(Trace& trace, LocalRecord& owner, const staging::Object& source, const Layout& layout);
  void give_to(Trace& trace, LocalRecord& owner, const staging::Object& target);

  /// Nothing for a number that had no cell, and so is in the bytes.
  std::vector<std::optional<State>> numbers;

 private:
  struct Whole {
    std::size_t numbers_before;
    BufferValue value;
  };

  std::vector<Whole> wholes_;
};

/// Removes the cells of a local's numbers and buffers.
void untrack(Trace& trace, LocalRecord& owner, const Layout& layout);

}  // namespace graph::trace
