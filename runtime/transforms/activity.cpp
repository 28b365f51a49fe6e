#include "transforms/activity.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <vector>

#include "ir/collective.h"
#include "primitives/vjp.h"

namespace graph::autodiff {

using ir::Node;
using ir::Value;

Activity::Activity(std::span<Node* const> forward, std::span<Value* const> inputs, std::span<Value* const> outputs) {
  // They have inputs and outputs of their own.
  static constexpr Key kOtherRanks = std::numeric_limits<Key>::min();
  using Links = std::unordered_map<Key, std::vector<Key>>;
  Links users, sources;
  const auto link = [&](Key from, Key to) {
    users[from].push_back(to);
    sources[to].push_back(from);
  };
  const auto flows = [&](const Value* from, const Value* to) {
    if (can_have_cotangent(from->type) && can_have_cotangent(to->type)) link(key_of(from), key_of(to));
  };
  ir::for_each_node({{}, {forward.begin(), forward.end()}}, [&](const Node& node) {
    if (ir::is_collective(node.op)) {
      for (const Value* sent : node.operands) {
        if (can_have_cotangent(sent->type)) link(key_of(sent), kOtherRanks);
      }
      for (const Value* received : node.results) {
        if (can_have_cotangent(received->type)) link(kOtherRanks, key_of(received));
      }
    }
    if (node.op == Op::pop) link(key_of_stack(node), key_of(node.result()));
    for (std::size_t i = 0; i < node.operands.size(); ++i) {
      const Value* operand = node.operands[i];
      if (node.op == Op::push) link(key_of(operand), key_of_stack(node));
      if (node.op == Op::loop) flows(operand, node.regions.front().arguments[i]);
      if (node.target != nullptr) flows(operand, ir::receivers(node)[i]);
      if (!(has_gradient(node.op) || node.op == Op::call) || node.stops_gradient) continue;
      for (const Value* result : node.results) flows(operand, result);
    }
  });

  const auto reached = [](std::span<Value* const> starts, Links& links) {
    std::unordered_set<Key> seen;
    std::vector<Key> pending{kOtherRanks};
    for (const Value* start : starts) pending.push_back(key_of(start));
    while (!pending.empty()) {
      const Key key = pending.back();
      pending.pop_back();
      if (seen.insert(key).second) pending.insert(pending.end(), links[key].begin(), links[key].end());
    }
    return seen;
  };
  const std::unordered_set<Key> useful = reached(outputs, sources);
  active_ = reached(inputs, users);
  std::erase_if(active_, [&](Key key) { return !useful.contains(key); });
}

bool Activity::has(const Node& node) const {
  if (ir::is_collective(node.op)) return true;
  if (ir::uses_stack(node.op)) return active_.contains(key_of_stack(node));
  return std::ranges::any_of(node.results, [&](const Value* result) { return has(result); });
}

}  // namespace graph::autodiff
