#include "aot/masked_loop.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <numeric>
#include <vector>

namespace graphlift::aot {
namespace {

using namespace graph;
using ir::Node;
using ir::Op;
using ir::Value;

constexpr Interval kFalse{0, 0}, kTrue{1, 1};
constexpr int kDeepest = 256;

/// The intervals of one item's elements, on one trip.
class Item {
 public:
  Item(const Node& loop, const Shape& shape, llvm::function_ref<Interval(const Value*)> anywhere)
      : arguments_(loop.regions[0].arguments), shape_(shape), anywhere_(anywhere) {
    ir::for_each_node(loop.regions[0], [&](const Node& node) {
      inside_.insert(&node);
      if (node.op == Op::repeat && node.target == &loop) repeats.push_back(&node);
      if (node.op == Op::leave) leaves_[node.target].push_back(&node);
    });
  }

  void start_trip(std::span<const Interval> arguments) {
    known_.clear();
    for (const auto [argument, interval] : llvm::zip(arguments_, arguments)) {
      if (argument->type.shape == shape_) known_[argument] = interval;
    }
  }

  void assume(const Value* value, Interval interval) { known_[value] = interval; }

  Interval of(const Value* value, int depth = 0) {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    const bool is_followed = value->type.shape == shape_ && inside_.contains(value->node) && depth < kDeepest;
    const Interval found = is_followed ? compute(value, depth + 1) : anywhere_(value);
    return known_[value] = found;
  }

  std::vector<const Node*> repeats;

 private:
  Interval compute(const Value* value, int depth) {
    const Node& node = *value->node;
    llvm::SmallVector<Interval, 3> parts;
    if (ir::is_elementwise(node.op) && has_interval_rule(node)) {
      for (const Value* operand : node.operands) parts.push_back(of(operand, depth));
      return interval_of(node, parts);
    }
    if (node.op != Op::block && node.op != Op::branch) return anywhere_(value);
    const auto position = std::ranges::find(node.results, value) - node.results.begin();
    for (const Node* leave : leaves_.lookup(&node)) parts.push_back(of(leave->operands[position], depth));
    return parts.empty() ? anywhere_(value) : std::accumulate(parts.begin(), parts.end(), parts.front(), hull);
  }

  const std::vector<Value*>& arguments_;
  const Shape& shape_;
  llvm::function_ref<Interval(const Value*)> anywhere_;
  llvm::DenseSet<const Node*> inside_;
  llvm::DenseMap<const Node*, std::vector<const Node*>> leaves_;
  llvm::DenseMap<const Value*, Interval> known_;
};

}  // namespace

std::optional<std::int64_t> trips_of_one_item(const Node& loop, std::size_t mask, std::span<const Interval> first,
                                              std::int64_t most, llvm::function_ref<Interval(const Value*)> anywhere) {
  const std::vector<Value*>& carried = loop.regions[0].arguments;
  Item item(loop, carried[mask]->type.shape, anywhere);
  if (item.repeats.size() != 1) return std::nullopt;
  const std::vector<Value*>& passed = item.repeats.front()->operands;
  // An item that is out must stay out.
  item.start_trip({});
  item.assume(carried[mask], kFalse);
  if (item.of(passed[mask]) != kFalse) return std::nullopt;

  std::vector<Interval> arguments(first.begin(), first.end()), next;
  arguments[mask] = kTrue;
  for (std::int64_t trips = 1; trips <= most; ++trips, arguments.swap(next)) {
    item.start_trip(arguments);
    if (item.of(passed[mask]) == kFalse) return trips;
    item.start_trip(arguments);
    item.assume(passed[mask], kTrue);
    next.clear();
    for (const Value* value : passed) next.push_back(item.of(value));
    if (next == arguments) break;
  }
  return std::nullopt;
}

}  // namespace graphlift::aot
