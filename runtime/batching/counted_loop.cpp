#include "batching/counted_loop.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ir/sizes.h"
#include "passes/patterns.h"

namespace graph::batching {
namespace {

using ir::Node;
using ir::Op;
using ir::Value;

constexpr std::int64_t kLargestCounter = 16;

bool is_small(const Value* value) {
  return !ir::is_open(value->type) && value->type.shape.elements() <= kLargestCounter;
}

std::optional<std::int64_t> constant_integer(const Value* value) {
  if (const auto narrow = passes::constant_scalar<std::int32_t>(value)) return *narrow;
  if (const auto size = passes::constant_scalar<std::uint64_t>(value)) return static_cast<std::int64_t>(*size);
  return passes::constant_scalar<std::int64_t>(value);
}

bool contains(const ir::Region& region, const Node& wanted) {
  bool found = false;
  ir::for_each_node(region, [&](const Node& node) { found = found || &node == &wanted; });
  return found;
}

bool has_jump(const ir::Region& region, const std::function<bool(const Node&)>& test) {
  bool found = false;
  ir::for_each_node(region, [&](const Node& node) { found = found || (ir::is_terminator(node.op) && test(node)); });
  return found;
}

}  // namespace

std::vector<Node*> escapes_of(const Node& node) {
  std::unordered_set<const Node*> labels{&node};
  std::vector<Node*> escapes;
  for (const ir::Region& region : node.regions) {
    ir::for_each_node(region, [&](Node& inner) {
      if (ir::has_regions(inner.op)) labels.insert(&inner);
      if (inner.op == Op::finish || (inner.target != nullptr && !labels.contains(inner.target)))
        escapes.push_back(&inner);
    });
  }
  return escapes;
}

CountedLoop::CountedLoop(const Node& loop) : loop_(loop) {
  const ir::Region& body = loop.regions.front();
  inside_.insert(body.arguments.begin(), body.arguments.end());
  std::vector<const Node*> repeats;
  ir::for_each_node(body, [&](const Node& node) {
    if (node.op != Op::constant) inside_.insert(node.results.begin(), node.results.end());
    for (const ir::Region& region : node.regions) inside_.insert(region.arguments.begin(), region.arguments.end());
    if (ir::has_regions(node.op)) labels_.insert(&node);
    if (node.op == Op::repeat && node.target == &loop) repeats.push_back(&node);
  });
  if (repeats.size() != 1) return;
  repeat_ = repeats.front();
  find_counters(*repeat_);
  const auto follows = [&](const Value* value) { return follows_from_counters(value); };
  ir::for_each_node(body, [&](const Node& node) {
    const bool is_safe = ir::is_primitive(node.op) && (node.op == Op::size || !ir::has_open_type(node));
    if (is_safe && std::ranges::all_of(node.operands, follows) && is_small(node.result()))
      counted_.insert(node.result());
  });
  if (!counters_.empty()) continuation_ = path_to(*repeat_, follows);
}

void CountedLoop::find_counters(const Node& repeat) {
  for (std::size_t carry = 0; carry < repeat.operands.size(); ++carry) {
    const Value* own = loop_.regions.front().arguments[carry];
    const Node* next = repeat.operands[carry]->node;
    if (next == nullptr || (next->op != Op::add && next->op != Op::subtract)) continue;
    if (is_floating(own->type.dtype) || !is_small(own)) continue;
    const std::size_t side = next->op == Op::add && next->operands[1] == own ? 1 : 0;
    if (next->operands[side] != own || !is_invariant(next->operands[1 - side])) continue;
    counters_.push_back({carry, next->op, next->operands[1 - side]});
    counted_.insert(own);
  }
}

void CountedLoop::pass(const Node& earlier, const std::function<bool(const Value*)>& known, Path& path) const {
  const std::vector<Node*> escapes = escapes_of(earlier);
  if (escapes.empty()) return;
  for (std::size_t arm = 0; earlier.op == Op::branch && arm < 2 && known(earlier.operands.front()); ++arm) {
    const auto is_escape = [&](const Node& jump) { return std::ranges::count(escapes, &jump) > 0; };
    const auto comes_back = [&](const Node& jump) { return jump.target == &earlier; };
    if (!has_jump(earlier.regions[arm], is_escape) && !has_jump(earlier.regions[1 - arm], comes_back))
      return path.conditions.push_back({earlier.operands.front(), arm == 0});
  }
  for (const Node* jump : escapes)
    (jump == repeat_ || labels_.contains(jump->target) ? path.may_skip : path.may_end) = true;
}

Path CountedLoop::path_to(const Node& node, const std::function<bool(const Value*)>& known) const {
  Path path;
  const ir::Region* region = &loop_.regions.front();
  for (auto next = region->nodes.begin(); *next != &node;) {
    const Node& earlier = **next++;
    const auto holder = std::ranges::find_if(earlier.regions, [&](const auto& each) { return contains(each, node); });
    if (holder == earlier.regions.end()) {
      pass(earlier, known, path);
      continue;
    }
    if (earlier.op == Op::branch && known(earlier.operands.front())) {
      path.conditions.push_back({earlier.operands.front(), holder == earlier.regions.begin()});
    } else if (earlier.op != Op::block) {
      path.may_skip = true;
    }
    next = holder->nodes.begin();
  }
  return path;
}

std::optional<CountedLoop::Range> CountedLoop::range() const {
  for (const auto [value, holds] : continuation_.conditions) {
    const Node* test = value->node;
    if (test == nullptr || (test->op != Op::less && test->op != Op::less_equal)) continue;
    for (const Counter& counter : counters_) {
      const std::optional<std::int64_t> added = constant_integer(counter.step);
      if (!added || *added == 0 || std::abs(static_cast<double>(*added)) > 0x1p32) continue;
      const std::int64_t step = counter.op == Op::add ? *added : -*added;
      const std::size_t side = (step > 0) == holds ? 0 : 1;
      const Value* compared = test->operands[side];
      if (const Node* cast = passes::defined_by(compared, Op::cast)) compared = cast->operands.front();
      if (compared == repeat_->operands[counter.carry] && is_invariant(test->operands[1 - side]))
        return Range{loop_.operands[counter.carry], test->operands[1 - side], step};
    }
  }
  return std::nullopt;
}

std::optional<double> CountedLoop::trips() const {
  const std::optional<Range> counts = range();
  if (!counts) return std::nullopt;
  const std::optional<std::int64_t> start = constant_integer(counts->start), bound = constant_integer(counts->bound);
  if (!start || !bound) return std::nullopt;
  const double distance = static_cast<double>(*bound) - static_cast<double>(*start);
  return std::max(1.0, std::ceil(distance / static_cast<double>(counts->step)));
}

std::vector<Node*> CountedLoop::nodes_behind(std::span<Value* const> values) const {
  std::unordered_set<const Node*> needed;
  std::vector<Node*> nodes;
  for (std::vector pending(values.begin(), values.end()); !pending.empty();) {
    Node* node = pending.back()->node;
    const bool is_inside = !is_invariant(pending.back());
    pending.pop_back();
    if (node == nullptr || !needed.insert(node).second) continue;
    if (node->op == Op::constant) nodes.push_back(node);
    if (is_inside) pending.insert(pending.end(), node->operands.begin(), node->operands.end());
  }
  ir::for_each_node(loop_.regions.front(), [&](Node& node) {
    if (node.op != Op::constant && needed.contains(&node)) nodes.push_back(&node);
  });
  return nodes;
}

}  // namespace graph::batching
