#pragma once

#include <cstdint>
#include <span>
#include <unordered_set>

#include "ir/graph.h"

namespace graph::autodiff {

/// What needs a cotangent: the values, and the stacks, that depend on an input and that an output depends on.
class Activity {
 public:
  Activity(std::span<ir::Node* const> forward, std::span<ir::Value* const> inputs, std::span<ir::Value* const> outputs);

  bool has(const ir::Value* value) const { return active_.contains(key_of(value)); }
  /// Whether a result of the node is active, or its stack.
  bool has(const ir::Node& node) const;

 private:
  using Key = std::int64_t;
  static Key key_of(const ir::Value* value) { return static_cast<Key>(value->id); }
  static Key key_of_stack(const ir::Node& node) { return -1 - static_cast<Key>(node.stack); }

  std::unordered_set<Key> active_;
};

}  // namespace graph::autodiff
