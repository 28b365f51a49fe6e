#include "passes/thread_jumps.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "passes/jumps.h"
#include "passes/patterns.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// Each threaded jump takes a copy of the onward jump's operands, so the graph could otherwise grow quadratically.
constexpr std::size_t kMaxOperands = 64;

/// What `value`, used right after the target of `leave`, is when control arrives by that jump.
Value* value_on_arrival(Value* value, const Node& leave) {
  if (value->node != leave.target) return value;
  const std::vector<Value*>& results = leave.target->results;
  return leave.operands[static_cast<std::size_t>(std::ranges::find(results, value) - results.begin())];
}

/// The `leave` that runs next after `leave` arrives before `next`, when nothing runs between and it is worth taking.
const Node* onward_jump(const Node& leave, const Node& next) {
  if (next.op == Op::leave) {
    // The gain is that a block may become needless.
    return leave.target->op == Op::block || next.target->op == Op::block ? &next : nullptr;
  }
  if (next.op != Op::branch) return nullptr;
  const std::optional<bool> holds = constant_scalar<bool>(value_on_arrival(next.operands.front(), leave));
  if (!holds.has_value()) return nullptr;
  const Node* first = next.regions[*holds ? 0 : 1].nodes.front();
  return first->op == Op::leave && first->target != &next ? first : nullptr;
}

/// Works from the outside in, so an onward jump has been threaded before it is copied.
bool thread_region(const ir::Region& region, Jumps& jumps) {
  bool changed = false;
  for (std::size_t i = 0; i + 1 < region.nodes.size(); ++i) {
    const Node& node = *region.nodes[i];
    if (!has_regions(node.op)) continue;
    for (Node* leave : jumps.leaves(node)) {
      const Node* onward = onward_jump(*leave, *region.nodes[i + 1]);
      if (onward == nullptr || onward->operands.size() > kMaxOperands) continue;
      std::vector<Value*> operands = onward->operands;
      for (Value*& operand : operands) operand = value_on_arrival(operand, *leave);
      leave->operands = std::move(operands);
      leave->target = onward->target;
      changed = true;
    }
    for (const ir::Region& nested : node.regions) changed |= thread_region(nested, jumps);
  }
  return changed;
}

}  // namespace

bool thread_jumps(ir::Graph& graph) {
  Jumps jumps(graph);
  return thread_region(graph.body, jumps);
}

}  // namespace graph::passes
