#include "aot/stacks.h"

#include <algorithm>
#include <deque>
#include <limits>
#include <set>

#include "aot/refusal.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using ir::Node;
using ir::Op;

/// Times count nodes in the order of the text.
struct Loop {
  const Node* node = nullptr;  ///< Null for the graph's body, which is like a loop of one trip.
  const Loop* outer = nullptr;
  std::size_t begin = 0, end = 0;
  std::size_t pops_before = 0;
  std::vector<std::size_t> repeats{};
  std::set<std::size_t> always_popped{};  ///< The stacks that a trip pops before it can repeat.
};

struct Use {
  const Loop* loop;
  std::size_t time;
  bool is_push;
};

class Depths {
 public:
  Depths(const ir::Graph& graph, const Bounds& bounds)
      : graph_(graph), bounds_(bounds), uses_(graph.stack_count), depths_(graph.stack_count) {
    survey(graph.body, loops_.emplace_back(Loop{.end = std::numeric_limits<std::size_t>::max()}));
  }

  double of(std::size_t stack) {
    if (depths_[stack]) return *depths_[stack];
    // Only a malformed graph's depths depend on one another. Its runs then end for lack of room.
    depths_[stack] = 0;
    double depth = 0;
    for (const Use& use : uses_[stack]) depth += use.is_push ? trips(*use.loop, home_of(stack)) : 0;
    return *(depths_[stack] = depth);
  }

  Loops loops_that_save() const {
    Loops found;
    for (std::size_t stack = 0; stack < uses_.size(); ++stack) {
      for (const Use& use : uses_[stack]) {
        for (const Loop* loop = use.loop; use.is_push && loop->begin > home_of(stack).begin; loop = loop->outer)
          found.insert(loop->node);
      }
    }
    return found;
  }

 private:
  void survey(const ir::Region& region, Loop& loop) {
    const std::size_t pops_before = popped_.size();
    for (const Node* node : region.nodes) {
      ++time_;
      if (ir::uses_stack(node->op)) uses_[node->stack].push_back({&loop, time_, node->op == Op::push});
      if (node->op == Op::pop) popped_.push_back(node->stack);
      if (node->op == Op::repeat) note_repeat(*by_node_.at(node->target));
      Loop* inner = &loop;
      if (node->op == Op::loop)
        by_node_[node] = inner = &loops_.emplace_back(Loop{node, &loop, time_, 0, popped_.size()});
      for (const ir::Region& nested : node->regions) survey(nested, *inner);
      if (node->op == Op::loop) inner->end = time_;
    }
    popped_.resize(pops_before);
  }

  void note_repeat(Loop& loop) const {
    const std::set popped(popped_.begin() + static_cast<std::ptrdiff_t>(loop.pops_before), popped_.end());
    if (loop.repeats.empty()) loop.always_popped = popped;
    std::erase_if(loop.always_popped, [&](std::size_t stack) { return !popped.contains(stack); });
    loop.repeats.push_back(time_);
  }

  /// The innermost loop that has the stack empty at the start of each trip, as one around a whole gradient has.
  const Loop& home_of(std::size_t stack) const {
    const Use &first = uses_[stack].front(), &last = uses_[stack].back();
    const auto is_between = [&](std::size_t time) { return first.time < time && time < last.time; };
    const auto empties = [&](const Loop& loop) {
      return first.is_push && !last.is_push && last.time <= loop.end && std::ranges::none_of(loop.repeats, is_between);
    };
    const Loop* home = first.loop;
    while (home->outer != nullptr && !empties(*home)) home = home->outer;
    return *home;
  }

  /// The most that a loop makes in all, during one trip of another.
  double trips(const Loop& loop, const Loop& within) {
    if (loop.begin <= within.begin) return 1;
    const auto found = bounds_.trips.find(loop.node);
    if (found == bounds_.trips.end()) return 0;
    const double entries = trips(*loop.outer, within);
    if (found->second) return entries * static_cast<double>(*found->second);
    // A backward pass runs until it has popped what the forward pass pushed.
    for (const std::size_t stack : loop.always_popped) {
      const Loop& home = home_of(stack);
      if (uses_[stack].front().time < loop.begin) return entries + of(stack) * trips(home, within);
    }
    refuse(graph_, loop.node->location,
           "the gradient of this loop saves values on each trip, but no constant bounds the trips to ", kMostTrips,
           "; add a test such as 'step < 1000'");
  }

  const ir::Graph& graph_;
  const Bounds& bounds_;
  std::deque<Loop> loops_;
  std::unordered_map<const Node*, Loop*> by_node_;
  std::vector<std::vector<Use>> uses_;
  std::vector<std::optional<double>> depths_;
  std::vector<std::size_t> popped_;  ///< On every path to the current node.
  std::size_t time_ = 0;
};

}  // namespace

Loops loops_that_save(const ir::Graph& graph) { return Depths(graph, {}).loops_that_save(); }

std::vector<double> find_stack_depths(const ir::Graph& graph, const Bounds& bounds) {
  Depths depths(graph, bounds);
  std::vector<double> all;
  while (all.size() < graph.stack_count) all.push_back(depths.of(all.size()));
  return all;
}

}  // namespace graphlift::aot
