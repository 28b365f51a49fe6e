#pragma once

#include <cstdint>
#include <vector>

#include "aot/bounds.h"
#include "plan/plan.h"

namespace graphlift::aot {

/// Some bytes of the state.
struct Part {
  std::int64_t offset = 0, bytes = 0;
};

/// Lays out the state: one part after another, each at the start of a cache line.
class StateLayout {
 public:
  /// Throws `Error` once the state is too large.
  Part add(double bytes);
  std::int64_t bytes() const { return bytes_; }

  /// Room for the elements of each slot.
  std::vector<Part> add_slots(const graph::plan::Plan& plan, const Bounds& bounds);
  std::vector<Part> add_stacks(const graph::ir::Graph& graph, const Bounds& bounds);

 private:
  std::int64_t bytes_ = 0;
};

/// Refuses a graph with an open tensor that has no bound.
void require_bounded_sizes(const graph::plan::Plan& plan, const Bounds& bounds);

}  // namespace graphlift::aot
