// How large open tensors get, and how often loops run, whatever the inputs are. It is found by running the graph on
// intervals. A loop is run trip by trip until it cannot repeat, so any counter and any form of test will do.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "ir/graph.h"

namespace graphlift::aot {

/// A loop that may make more trips counts as having no bound.
inline constexpr std::int64_t kMostTrips = 2'000'000;

using Loops = std::unordered_set<const graph::ir::Node*>;

struct Bounds {
  /// The most that each dimension can be. An open one is 0 in code that never runs.
  graph::Shape largest_shape(const graph::ir::Value* value) const;

  std::unordered_map<const graph::ir::Value*, graph::Shape> shapes;
  /// Nothing for a loop without a bound. One that never runs has no entry.
  std::unordered_map<const graph::ir::Node*, std::optional<std::int64_t>> trips;
};

/// Of a graph whose open dimensions have names. Only the `counted` loops are followed for that many trips.
Bounds find_bounds(const graph::ir::Graph& graph, const Loops& counted);

}  // namespace graphlift::aot
