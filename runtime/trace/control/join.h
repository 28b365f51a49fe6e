// What becomes of one tensor or number where paths meet.
#pragma once

#include <span>

#include "trace/control/scope.h"

namespace graph::trace {

/// A cell's state at the end of one path, whose region ends in the jump.
struct Arrival {
  ir::Region* region;
  State state;
  State write_flag{};  ///< For a cell of the caller's.
};

/// While one lives, ops go to the end of a region, before its terminator if it has one.
class InRegion {
 public:
  InRegion(Trace& trace, ir::Region& region);
  InRegion(const InRegion&) = delete;
  InRegion& operator=(const InRegion&) = delete;
  ~InRegion();

 private:
  Trace& trace_;
  ir::Region *region_, *before_;
  ir::Node* terminator_ = nullptr;
};

/// Stores the state into the caller's object, if the cell is one and the path has changed it.
void store_now(Trace& trace, const Cell& cell, const Arrival& arrival);

/// Joins the arrivals at the end of a block or branch, by results of its node where they differ.
State join_at_end(Trace& trace, const Scope& scope, Cell& cell, std::span<const Arrival> arrivals);

}  // namespace graph::trace
