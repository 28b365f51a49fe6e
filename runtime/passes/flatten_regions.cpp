#include "passes/flatten_regions.h"

#include <algorithm>
#include <unordered_map>
#include <utility>
#include <vector>

#include "passes/jumps.h"
#include "passes/patterns.h"
#include "passes/replacements.h"

namespace graph::passes {
namespace {

using ir::Node;
using ir::Op;
using ir::Region;

bool has_ended(const Region& region) { return !region.nodes.empty() && is_terminator(region.nodes.back()->op); }

bool only_chooses_numbers(const Node& branch) {
  const auto only_leaves = [&](const Region& arm) { return arm.nodes.front()->target == &branch; };
  const auto is_scalar = [](const ir::Value* result) { return result->type.shape.empty(); };
  return std::ranges::all_of(branch.regions, only_leaves) && std::ranges::all_of(branch.results, is_scalar);
}

/// Works from the inside out, and so counts only the jumps that can be reached.
class Flattener {
 public:
  explicit Flattener(ir::Graph& graph) : graph_(graph) {}

  bool run() {
    flatten(graph_.body);
    replacements_.apply(graph_);
    return changed_;
  }

 private:
  /// When the walk entered and left a node, which tells whether one node lies within another.
  struct Span {
    std::size_t first = 0;
    std::size_t last = 0;
  };

  void flatten(Region& region) {
    for (Node* node : std::exchange(region.nodes, {})) {
      if (has_ended(region)) {
        changed_ |= node->op != Op::unreachable;
        return;
      }
      if (node->target != nullptr) {
        jumps_.add(*node);
        spans_[node] = {clock_, clock_};
        ++clock_;
      }
      if (has_regions(node->op)) {
        const std::size_t first = clock_++;
        for (Region& nested : node->regions) flatten(nested);
        spans_[node] = {first, clock_++};
        place(*node, region);
      } else {
        region.nodes.push_back(node);
        if (node->op == Op::check && is_number(node->operands.front(), 0)) end_after(*node, region);
      }
    }
  }

  void end_after(const Node& node, Region& region) {
    region.nodes.push_back(graph_.make_node(Op::unreachable, {}, node.location));
  }

  /// Appends a node whose regions are flat, or what it comes down to.
  void place(Node& node, Region& out) {
    if (node.op == Op::loop && jumps_.repeats(node).empty()) {
      replacements_.add_each(std::exchange(node.regions.front().arguments, {}), std::exchange(node.operands, {}));
      node.op = Op::block;
      changed_ = true;
    }
    if (node.op == Op::block && dissolve(node, out)) {
      changed_ = true;
    } else if (node.op == Op::branch && only_chooses_numbers(node)) {
      convert_to_selects(node, out);
      changed_ = true;
    } else {
      out.nodes.push_back(&node);
      if (jumps_.leaves(node).empty()) end_after(node, out);
      if (Region* arm = node.op == Op::branch ? jumps_.only_way_out(node) : nullptr) {
        changed_ |= arm->nodes.size() > 1 || !node.results.empty();
        move_out(node, *arm, out);
      }
    }
  }

  /// Moves all but the `leave` that ends a region, and uses its operands for the owner's results.
  void move_out(Node& owner, Region& region, Region& out) {
    replacements_.add_each(std::exchange(owner.results, {}), std::exchange(region.nodes.back()->operands, {}));
    out.nodes.insert(out.nodes.end(), region.nodes.begin(), region.nodes.end() - 1);
    region.nodes.erase(region.nodes.begin(), region.nodes.end() - 1);
  }

  bool dissolve(Node& block, Region& out) {
    Region& body = block.regions.front();
    if (jumps_.leaves(block).empty()) {
      out.nodes.insert(out.nodes.end(), body.nodes.begin(), body.nodes.end());
    } else if (jumps_.only_way_out(block) != nullptr) {
      move_out(block, body, out);
    } else if (Node* heir = last_node_holding_every_exit(block)) {
      out.nodes.insert(out.nodes.end(), body.nodes.begin(), body.nodes.end() - 2);
      heir->results = std::move(block.results);
      for (ir::Value* result : heir->results) result->node = heir;
      for (Node* leave : jumps_.leaves(block)) leave->target = heir;
      jumps_.leaves(*heir) = std::move(jumps_.leaves(block));
      place(*heir, out);
    } else {
      return false;
    }
    return true;
  }

  /// In `block { ...; loop { ... leave block ... }; unreachable }`, the jumps may as well leave the loop.
  Node* last_node_holding_every_exit(const Node& block) {
    const std::vector<Node*>& body = block.regions.front().nodes;
    if (body.size() < 2) return nullptr;
    Node* last = body[body.size() - 2];
    if (!has_regions(last->op) || !jumps_.leaves(*last).empty()) return nullptr;
    const std::vector<Node*>& exits = jumps_.leaves(block);
    const Span span = spans_.at(last);
    return span.first < spans_.at(exits.front()).first && spans_.at(exits.back()).last < span.last ? last : nullptr;
  }

  void convert_to_selects(const Node& branch, Region& out) {
    const Node& if_true = *branch.regions.front().nodes.front();
    const Node& if_false = *branch.regions.back().nodes.front();
    for (std::size_t i = 0; i < branch.results.size(); ++i) {
      std::vector operands{branch.operands.front(), if_true.operands[i], if_false.operands[i]};
      out.nodes.push_back(graph_.make_primitive(Op::select, std::move(operands), {}, branch.location));
      replacements_.add(branch.results[i], out.nodes.back()->result());
    }
  }

  ir::Graph& graph_;
  Jumps jumps_;
  Replacements replacements_;
  std::unordered_map<const Node*, Span> spans_;
  std::size_t clock_ = 0;
  bool changed_ = false;
};

}  // namespace

bool flatten_regions(ir::Graph& graph) { return Flattener(graph).run(); }

}  // namespace graph::passes
