#pragma once

#include <algorithm>
#include <span>

#include "ir/graph.h"

namespace graphlift::aot {

/// Holds every element of a value. One of floats is finite and has no NaN, or else is `whole_range`.
struct Interval {
  long double low = 0, high = 0;  ///< These hold any 64-bit integer.

  bool is_exactly(long double number) const { return low == number && high == number; }
  bool operator==(const Interval&) const = default;
};

inline Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
/// The first, if they have nothing in common.
inline Interval common_part(Interval a, Interval b) {
  return a.low <= b.high && b.low <= a.high ? Interval{std::max(a.low, b.low), std::min(a.high, b.high)} : a;
}

Interval whole_range(graph::DType dtype);
Interval interval_of(const graph::ir::Array& constant);

/// Whether `interval_of` can tell more about this primitive than its dtype does.
bool has_interval_rule(const graph::ir::Node& node);
Interval interval_of(const graph::ir::Node& node, std::span<const Interval> operands);

}  // namespace graphlift::aot
