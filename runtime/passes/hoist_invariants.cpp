// A level is a number of enclosing loops. Hoisting to level n puts a node just before the open loop that has n around
// it.
#include "passes/hoist_invariants.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ir/sizes.h"
#include "passes/widening.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

/// Bounds the nodes that are copied for one user. A longer chain is worth storing.
constexpr std::size_t kMaxCopiedNodes = 8;

/// Whether a loop does better to compute the node again than to read it from memory. An update counts, because a later
/// update of a hoisted tensor would first have to copy it.
bool is_cheaper_to_redo(const Node& node) {
  const std::int64_t size = node.result()->type.shape.elements();
  if (size <= 1) return false;
  const ir::OpDef& op = definition(node.op);
  if (op.kind == ir::Kind::write || op.cost == 0 || widens(node) || is_dequantised(node.result())) return true;
  const auto is_smaller = [&](const Value* operand) { return operand->type.shape.elements() < size; };
  return op.kind == ir::Kind::elementwise && op.cost == 1 && std::ranges::all_of(node.operands, is_smaller);
}

class Hoister {
 public:
  explicit Hoister(ir::Graph& graph) : graph_(graph), values_(graph.value_count()) {}

  bool run() {
    visit(graph_.body);
    return changed_;
  }

 private:
  struct Placement {
    std::size_t level = 0;
    /// A node that stayed because it is cheaper to redo can be had from here on, by copying this many nodes.
    std::size_t available_from = 0;
    std::size_t copies = 0;
  };
  struct OpenNode {
    std::size_t level = 0;
    std::vector<std::size_t> floors;  ///< Those that lapse when the node ends.
  };

  std::size_t level() const { return before_loops_.size(); }

  void define_here(const std::vector<Value*>& values) {
    for (const Value* value : values) values_[value->id] = {level(), level()};
  }

  void visit(ir::Region& region) {
    define_here(region.arguments);
    for (Node* node : std::exchange(region.nodes, {})) {
      if (has_regions(node->op)) visit_nested(*node, region);
      if (node->target != nullptr) {
        // What follows may be skipped while the loops around the jump's destination go on.
        OpenNode& target = open_.at(node->target);
        add_floor(target, target.level + (node->op == Op::repeat ? 1 : 0));
      }
      define_here(node->results);
      if (!is_primitive(node->op) || ir::has_open_type(*node) || !hoist(*node)) region.nodes.push_back(node);
    }
  }

  void visit_nested(Node& node, ir::Region& outer) {
    OpenNode& open = open_[&node];
    open.level = level();
    if (node.op == Op::branch) add_floor(open, level());
    if (node.op == Op::loop) before_loops_.push_back(&outer);
    for (ir::Region& region : node.regions) visit(region);
    if (node.op == Op::loop) before_loops_.pop_back();
    for (const std::size_t floor : open.floors) floors_.erase(floors_.find(floor));
    open_.erase(&node);
  }

  void add_floor(OpenNode& until, std::size_t floor) {
    until.floors.push_back(floor);
    floors_.insert(floor);
  }

  bool hoist(Node& node) {
    std::size_t lowest = *floors_.rbegin();
    std::size_t copies = 1;
    for (const Value* operand : node.operands) {
      lowest = std::max(lowest, values_[operand->id].available_from);
      copies += values_[operand->id].copies;
    }
    if (lowest == level()) return false;
    if (copies <= kMaxCopiedNodes && is_cheaper_to_redo(node)) {
      values_[node.result()->id] = {level(), lowest, copies};
      return false;
    }
    put_at(node, lowest);
    changed_ = true;
    return true;
  }

  /// Brings along copies of the operands that stayed behind.
  void put_at(Node& node, std::size_t destination) {
    for (Value*& operand : node.operands) {
      if (values_[operand->id].level <= destination) continue;
      const Node& stayed = *operand->node;
      Node* copy = graph_.make_primitive(stayed.op, stayed.operands, stayed.attributes, stayed.location);
      values_.resize(graph_.value_count());
      put_at(*copy, destination);
      operand = copy->result();
    }
    before_loops_[destination]->nodes.push_back(&node);
    for (const Value* result : node.results) values_[result->id] = {destination, destination};
  }

  ir::Graph& graph_;
  std::vector<Placement> values_;
  /// For each open loop, the region that holds it. The loop itself is appended once it has been visited.
  std::vector<ir::Region*> before_loops_;
  std::unordered_map<const Node*, OpenNode> open_;
  /// Nothing goes to a level below the highest of these, since a condition there decides whether it runs at all.
  std::multiset<std::size_t> floors_{0};
  bool changed_ = false;
};

}  // namespace

bool hoist_invariants(ir::Graph& graph) { return Hoister(graph).run(); }

}  // namespace graph::passes
