// What a loop's counters tell of its trips before they run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "ir/graph.h"

namespace graph::batching {

using ValueSet = std::unordered_set<const ir::Value*>;

struct Condition {
  ir::Value* value;
  bool holds;
};

/// How a trip gets to a node.
struct Path {
  std::vector<Condition> conditions;
  bool may_skip = false;  ///< The loop may go on without it, though the conditions hold.
  bool may_end = false;   ///< The loop may end before it, though they hold.
};

/// The jumps within a node that lead further out than just after it.
std::vector<ir::Node*> escapes_of(const ir::Node& node);

class CountedLoop {
 public:
  explicit CountedLoop(const ir::Node& loop);

  /// A carry of integers to which each trip adds the same step, or from which it subtracts that.
  struct Counter {
    std::size_t carry;
    ir::Op op;
    ir::Value* step;
  };
  /// The loop ends once a counter has passed the bound.
  struct Range {
    ir::Value *start, *bound;
    std::int64_t step;
  };

  /// Whether the counters decide on a next trip, if not alone.
  bool is_counted() const { return !continuation_.conditions.empty(); }
  const std::vector<Counter>& counters() const { return counters_; }
  const Path& continuation() const { return continuation_; }
  std::optional<Range> range() const;
  /// The most trips, where that is a constant.
  std::optional<double> trips() const;

  bool is_invariant(const ir::Value* value) const { return !inside_.contains(value); }
  /// Whether a few primitives compute it from the counters and invariants, safely on any trip.
  bool follows_from_counters(const ir::Value* value) const { return is_invariant(value) || counted_.contains(value); }
  /// Only the `known` values become conditions.
  Path path_to(const ir::Node& node, const std::function<bool(const ir::Value*)>& known) const;
  /// The constants and the loop's nodes that compute the values from its arguments, each after its operands.
  std::vector<ir::Node*> nodes_behind(std::span<ir::Value* const> values) const;

 private:
  void find_counters(const ir::Node& repeat);
  void pass(const ir::Node& earlier, const std::function<bool(const ir::Value*)>& known, Path& path) const;

  const ir::Node& loop_;
  const ir::Node* repeat_ = nullptr;
  std::unordered_set<const ir::Node*> labels_;  ///< Those inside.
  ValueSet inside_, counted_;
  std::vector<Counter> counters_;
  Path continuation_;
};

}  // namespace graph::batching
