#include "passes/decide_conditions.h"

#include <optional>
#include <utility>
#include <vector>

#include "passes/jumps.h"
#include "passes/patterns.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Op;

class Decider {
 public:
  explicit Decider(ir::Graph& graph) : graph_(graph), jumps_(graph), known_(graph.value_count()) {}

  bool run() {
    decide(graph_.body);
    return changed_;
  }

 private:
  void decide(ir::Region& region) {
    const std::size_t outer_facts = learnt_.size();
    for (Node* node : std::exchange(region.nodes, {})) {
      const bool has_condition = node->op == Op::branch || node->op == Op::check || node->op == Op::select;
      const ir::Value* open = has_condition ? substitute(*node, region) : nullptr;
      region.nodes.push_back(node);
      for (ir::Region& nested : node->regions) {
        const std::size_t facts = learnt_.size();
        learn(open, &nested == &node->regions.front());
        decide(nested);
        forget_since(facts);
      }
      if (node->op == Op::check) learn(open, true);
      if (const ir::Region* arm = node->op == Op::branch ? jumps_.only_way_out(*node) : nullptr) {
        learn(open, arm == &node->regions.front());
      }
    }
    forget_since(outer_facts);
  }

  /// Returns the node's condition when it stays open.
  const ir::Value* substitute(Node& node, ir::Region& region) {
    ir::Value*& condition = node.operands.front();
    const std::optional<bool> holds = known_[condition->id];
    if (!holds.has_value()) return condition;
    // The constant is 0-d like every condition that is learnt, so a `select` keeps its shape.
    condition = region.nodes.emplace_back(graph_.make_constant(ir::Array::scalar(*holds), node.location))->result();
    changed_ = true;
    return nullptr;
  }

  void learn(const ir::Value* condition, bool holds) {
    if (condition == nullptr || defined_by(condition, Op::constant) != nullptr) return;
    known_[condition->id] = holds;
    learnt_.push_back(condition->id);
  }

  void forget_since(std::size_t count) {
    for (; learnt_.size() > count; learnt_.pop_back()) known_[learnt_.back()].reset();
  }

  ir::Graph& graph_;
  Jumps jumps_;
  std::vector<std::optional<bool>> known_;
  std::vector<std::size_t> learnt_;
  bool changed_ = false;
};

}  // namespace

bool decide_conditions(ir::Graph& graph) { return Decider(graph).run(); }

}  // namespace graph::passes
