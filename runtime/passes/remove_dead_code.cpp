#include "passes/remove_dead_code.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "passes/jumps.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Op;
using ir::Region;
using ir::Value;

/// Marks what is needed and drops the rest, so a carry that only feeds itself goes too.
class Remover {
 public:
  explicit Remover(ir::Graph& graph) : graph_(graph), values_(graph.value_count()), stacks_(graph.stack_count) {}

  bool run() {
    survey(graph_.body, nullptr, 1);
    need_region(graph_.body);
    while (!pending_.empty()) {
      const Value* value = pending_.back();
      pending_.pop_back();
      need_sources(*value);
    }
    sweep(graph_.body);
    return changed_;
  }

 private:
  static constexpr std::size_t kEverywhere = 0;

  struct ValueFacts {
    const Node* owner = nullptr;  ///< Of which it is a result or a carry.
    std::size_t position = 0;
    bool needed = false;
  };
  struct NestFacts {
    std::size_t depth = 0;
    bool matters_outside = false;  ///< Even when no result is used.
    bool needed = false;
  };

  /// A stack stays whole if any pop's result is needed.
  struct StackFacts {
    std::vector<const Node*> pushes;
    bool needed = false;
  };

  void record(const std::vector<Value*>& values, const Node* owner) {
    for (std::size_t i = 0; i < values.size(); ++i) values_[values[i]->id] = {owner, i};
  }

  /// Returns the least depth at which running the region makes a difference, through an effect or a jump.
  std::size_t survey(const Region& region, const Node* owner, std::size_t depth) {
    record(region.arguments, owner);
    std::size_t reach = std::numeric_limits<std::size_t>::max();
    for (Node* node : region.nodes) {
      record(node->results, node);
      if (is_effect(node->op) || node->op == Op::finish || node->op == Op::loop) reach = kEverywhere;
      if (uses_stack(node->op)) reach = kEverywhere;
      if (node->op == Op::push) stacks_[node->stack].pushes.push_back(node);
      if (node->target != nullptr) {
        jumps_.add(*node);
        reach = std::min(reach, nests_.at(node->target).depth);
      }
      for (const Region& nested : node->regions) {
        NestFacts& facts = nests_[node];
        facts.depth = depth;
        const std::size_t inner = survey(nested, node, depth + 1);
        facts.matters_outside |= inner < depth || node->op == Op::loop;
        reach = std::min(reach, inner);
      }
    }
    return reach;
  }

  void need(const Value* value) {
    if (!std::exchange(values_[value->id].needed, true)) pending_.push_back(value);
  }

  void need_operands(const Node& node) {
    for (const Value* operand : node.operands) need(operand);
  }

  void need_region(const Region& region) {
    for (const Node* node : region.nodes) {
      if (is_effect(node->op) || node->op == Op::finish) need_operands(*node);
      if (has_regions(node->op) && nests_.at(node).matters_outside) need_nest(*node);
    }
  }

  void need_nest(const Node& node) {
    if (std::exchange(nests_.at(&node).needed, true)) return;
    if (node.op == Op::branch) need_operands(node);
    for (const Region& region : node.regions) need_region(region);
  }

  void need_stack(StackFacts& stack) {
    if (std::exchange(stack.needed, true)) return;
    for (const Node* push : stack.pushes) need_operands(*push);
  }

  void need_sources(const Value& value) {
    const auto [owner, position, needed] = values_[value.id];
    if (owner == nullptr) return;
    if (owner->op == Op::pop) return need_stack(stacks_[owner->stack]);
    if (!has_regions(owner->op)) return need_operands(*owner);
    need_nest(*owner);
    const bool is_carry = value.node == nullptr;
    if (is_carry) need(owner->operands[position]);
    for (const Node* jump : is_carry ? jumps_.repeats(*owner) : jumps_.leaves(*owner)) need(jump->operands[position]);
  }

  /// Keeps each of `values` whose counterpart is needed. The two may be one list.
  void keep_needed(std::vector<Value*>& values, const std::vector<Value*>& counterparts) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values_[counterparts[i]->id].needed) values[kept++] = values[i];
    }
    changed_ |= kept < values.size();
    values.resize(kept);
  }

  bool is_dead(const Node* node) const {
    if (has_regions(node->op)) return !nests_.at(node).needed;
    if (uses_stack(node->op)) return !stacks_[node->stack].needed;
    const auto is_needed = [&](const Value* result) { return values_[result->id].needed; };
    return !is_effect(node->op) && !node->results.empty() && std::ranges::none_of(node->results, is_needed);
  }

  void sweep(Region& region) {
    changed_ |= std::erase_if(region.nodes, [&](const Node* node) { return is_dead(node); }) > 0;
    for (Node* node : region.nodes) {
      if (node->op == Op::leave) keep_needed(node->operands, node->target->results);
      if (node->op == Op::repeat) keep_needed(node->operands, node->target->regions.front().arguments);
      for (Region& nested : node->regions) sweep(nested);
      if (has_regions(node->op)) keep_needed(node->results, node->results);
      if (node->op == Op::loop) {
        std::vector<Value*>& carries = node->regions.front().arguments;
        keep_needed(node->operands, carries);
        keep_needed(carries, carries);
      }
    }
  }

  ir::Graph& graph_;
  Jumps jumps_;
  std::vector<ValueFacts> values_;
  std::vector<StackFacts> stacks_;
  std::unordered_map<const Node*, NestFacts> nests_;
  std::vector<const Value*> pending_;
  bool changed_ = false;
};

}  // namespace

bool remove_dead_code(ir::Graph& graph) { return Remover(graph).run(); }

}  // namespace graph::passes
