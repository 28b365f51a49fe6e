#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "batching/counted_loop.h"

namespace graph::batching {

/// Neighbouring nodes of a loop's body that need nothing from earlier trips, and have no effects but checks and reads.
struct IndependentWork {
  /// The nodes from `begin` to `end` may be put in the order `before`, `nodes`, `after`.
  ir::Region* region = nullptr;
  std::size_t begin = 0, end = 0;
  std::vector<ir::Node*> before{}, nodes{}, after{};
  /// Of the nodes' values, those that others use.
  std::vector<ir::Value*> outputs{};
  /// What a trip meets on its way to them. They follow from the counters and the guesses.
  std::vector<Condition> guards{};
  /// What the nodes read of tensors and memory that the loop writes. Earlier trips seem to leave it alone, but each
  /// trip has to confirm that.
  std::vector<ir::Value*> guesses{};
  /// If the nodes or the guesses read memory: the conditions of the loop's checks, which say how far it may be read.
  std::vector<ir::Value*> checks{};
  /// If the nodes read memory: the loop's writes, whose addresses follow from the counters. The reads must miss them.
  std::vector<const ir::Node*> writes{};
  double cycles = 0;
};

/// The costliest such work, if it takes at least that long.
std::optional<IndependentWork> find_independent_work(const ir::Graph& graph, ir::Node& loop, const CountedLoop& counted,
                                                     double fewest_cycles);

/// What a node and those in it compute with. That leaves out what checks report and what escaping jumps pass on.
std::vector<ir::Value*> inputs_of(const ir::Node& node);

}  // namespace graph::batching
