#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "trace/cell.h"

namespace graph::trace {

/// The value of every tensor and number while tracing, by address, with a journal of writes. The user's objects are
/// never written, so a region can be traced, its changes collected, and its writes taken back.
class Memory {
 public:
  std::uint64_t tick() { return ++clock_; }

  /// Null for an address that holds no tracked tensor or number.
  const CellPtr& find(const void* address) const;
  const CellPtr& create(const void* address, std::optional<NumberType> number, State state, std::uint64_t birth);
  void destroy(const void* address);

  /// The clock and the mark are those at the start of the innermost region. Only its first write to an older cell needs
  /// journalling.
  void write(const CellPtr& cell, State state, std::uint64_t region_clock, std::size_t region_mark);

  std::size_t mark() const { return journal_.size(); }
  /// The present state of each living cell that was born before `before` and written since `mark`.
  std::vector<Change> changes(std::size_t mark, std::uint64_t before) const;
  void roll_back(std::size_t mark);

 private:
  struct Entry {
    CellPtr cell;
    State before;
    std::size_t journalled_before;
  };

  std::unordered_map<const void*, CellPtr> cells_;
  std::vector<Entry> journal_;
  std::uint64_t clock_ = 0;
};

}  // namespace graph::trace
