#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_set>

#include "ir/graph.h"

namespace graph::batching {

/// Whether it is or holds a call with a derivative of its own.
bool has_custom_rule(const ir::Node& node);

/// What differs between the items that run some nodes together.
class Divergence {
 public:
  /// No jump leads out of the nodes. With `has_own_rules`, each item has its own use of a custom gradient, even of
  /// what all share, since that need not be linear.
  Divergence(std::span<ir::Node* const> nodes, std::span<ir::Value* const> differing, bool has_own_rules = false);

  bool is_batched(const ir::Value* value) const { return batched_.contains(value); }
  bool is_batched_stack(std::size_t stack) const { return stacks_.contains(stack); }
  /// Whether items may take different paths through a block, branch or loop, which then runs under a mask.
  bool is_masked(const ir::Node& node) const { return masked_.contains(&node); }
  /// Whether a jump within it leads further out than just after it.
  bool is_escaped(const ir::Node& node) const { return escaped_.contains(&node); }

  /// The most elements that one item has of a value in a masked loop. 0 if there is no such loop.
  std::int64_t largest_in_masked_loop() const { return largest_; }

 private:
  void find_escapes(std::span<ir::Node* const> nodes, std::vector<const ir::Node*>& around);
  void spread(std::span<ir::Node* const> nodes, const ir::Node* parent);
  void add(const ir::Value* value) { has_grown_ |= batched_.insert(value).second; }
  void mask(const ir::Node& node);

  std::unordered_set<const ir::Value*> batched_;
  std::unordered_set<std::size_t> stacks_;
  std::unordered_set<const ir::Node*> masked_, escaped_;
  std::int64_t largest_ = 0;
  bool has_grown_ = true;
};

}  // namespace graph::batching
