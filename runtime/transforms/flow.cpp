#include "transforms/flow.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace graph::autodiff {
namespace {

using ir::Node;
using ir::Op;

/// Finds the nodes with regions that the backward pass must follow.
class Survey {
 public:
  Survey(std::span<Node* const> forward, const Activity& activity) : activity_(activity) { reach_of(forward, 1); }

  bool matters(const Node& node) const {
    return ir::has_regions(node.op) ? nests_.contains(&node) : activity_.has(node);
  }

 private:
  /// The least depth at which the nodes make a difference: that of a jump's target, or 0 for what is active.
  std::size_t reach_of(std::span<Node* const> nodes, std::size_t depth) {
    std::size_t reach = std::numeric_limits<std::size_t>::max();
    for (const Node* node : nodes) {
      std::size_t own = activity_.has(*node) ? 0 : depth;
      if (node->target != nullptr) own = depths_.at(node->target);
      if (ir::has_regions(node->op)) depths_[node] = depth;
      for (const ir::Region& region : node->regions) own = std::min(own, reach_of(region.nodes, depth + 1));
      if (ir::has_regions(node->op) && own < depth) nests_.insert(node);
      reach = std::min(reach, own);
    }
    return reach;
  }

  const Activity& activity_;
  std::unordered_map<const Node*, std::size_t> depths_;
  std::unordered_set<const Node*> nests_;
};

class FlowBuilder {
 public:
  explicit FlowBuilder(const Survey& survey) : survey_(survey) {}

  Flow build(std::span<Node* const> nodes) && {
    flow_.pieces.emplace_back();
    add(nodes);
    return std::move(flow_);
  }

 private:
  std::size_t current() const { return flow_.pieces.size() - 1; }

  void add(std::span<Node* const> nodes) {
    for (Node* node : nodes) {
      if (node->target != nullptr) {
        add_edge(*node);
      } else if (survey_.matters(*node)) {
        ir::has_regions(node->op) ? add_nest(*node) : flow_.pieces.back().nodes.push_back(node);
      }
    }
  }

  void add_edge(Node& jump) {
    const auto open = leaves_.find(jump.target);
    (open != leaves_.end() ? open->second : flow_.ends).push_back({&jump, current()});
  }

  void add_nest(Node& node) {
    const std::size_t before = current();
    leaves_.try_emplace(&node);
    if (node.op == Op::loop) {
      auto body = std::make_unique<Flow>(FlowBuilder(survey_).build(node.regions.front().nodes));
      const Piece& loop = flow_.pieces.emplace_back(Piece{.previous = before, .loop = &node, .body = std::move(body)});
      for (const Edge& end : loop.body->ends) {
        if (end.jump->op == Op::leave || end.jump->target != &node) add_edge(*end.jump);
      }
    } else {
      for (const ir::Region& region : node.regions) {
        if (node.op == Op::branch) flow_.pieces.push_back({.previous = before});
        add(region.nodes);
      }
    }
    flow_.pieces.push_back({.entries = std::move(leaves_.extract(&node).mapped())});
  }

  const Survey& survey_;
  Flow flow_;
  /// For each open node, the jumps that leave it.
  std::unordered_map<const Node*, std::vector<Edge>> leaves_;
};

}  // namespace

Flow flow_of(std::span<Node* const> forward, const Activity& activity) {
  const Survey survey(forward, activity);
  return FlowBuilder(survey).build(forward);
}

}  // namespace graph::autodiff
