#include "aot/bounds.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/SaveAndRestore.h>

#include <utility>
#include <vector>

#include "aot/interval.h"
#include "aot/masked_loop.h"
#include "aot/relevance.h"
#include "ir/sizes.h"

namespace graphlift::aot {
namespace {

using namespace graph;
using ir::Node;
using ir::Op;
using ir::Value;

/// A loop whose count is not asked for is followed only this far, unless a tensor grows in it.
constexpr std::int64_t kFewTrips = 4096;
constexpr int kDeepestAssumption = 8;
constexpr Interval kAnySize{0, static_cast<long double>(detail::kMaxElements)};

/// What is known of a value: its elements' interval, and then, for an open type, each dimension's.
using Fact = llvm::SmallVector<Interval, 2>;
using Facts = std::vector<Fact>;

Fact nothing_known(const Value* value) {
  Fact fact{whole_range(value->type.dtype)};
  if (ir::is_open(value->type)) fact.append(value->type.shape.size(), kAnySize);
  return fact;
}

void include(Fact& all, const Fact& more) {
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = hull(all[i], more[i]);
}

void include(Facts& all, const Facts& more) {
  for (std::size_t i = 0; i < all.size(); ++i) include(all[i], more[i]);
}

bool has_larger_tensor(const Facts& facts, const Facts& before) {
  for (std::size_t i = 0; i < facts.size(); ++i) {
    for (std::size_t part = 1; part < facts[i].size(); ++part) {
      if (facts[i][part].high > before[i][part].high) return true;
    }
  }
  return false;
}

class Executor {
 public:
  Executor(const ir::Graph& graph, const Loops& counted)
      : counted_(counted), relevance_(graph), facts_(graph.value_count()) {
    const auto start = [&](const std::vector<Value*>& values) {
      for (const Value* value : values) facts_[value->id] = nothing_known(value);
    };
    start(graph.body.arguments);
    ir::for_each_node(graph.body, [&](const Node& node) {
      start(node.results);
      for (const ir::Region& region : node.regions) start(region.arguments);
      if (node.op == Op::constant && relevance_.has(node.result())) range(node.result()) = interval_of(node.constant);
    });
    run(graph.body);
  }

  Bounds bounds;

 private:
  /// The jumps that have reached a node's end or, for a loop, its start.
  struct Arrivals {
    bool is_reached = false;
    Facts facts;
  };

  Interval& range(const Value* value) { return facts_[value->id].front(); }
  Interval dimension(const Value* value, std::size_t axis) {
    const std::int64_t size = value->type.shape[axis];
    if (ir::is_open(size)) return facts_[value->id][1 + axis];
    return {static_cast<long double>(size), static_cast<long double>(size)};
  }

  void define(const Value* value, const Fact& fact) {
    if (!relevance_.has(value)) return;
    facts_[value->id] = fact;
    if (!is_final_ || !ir::is_open(value->type)) return;
    Shape& largest = bounds.shapes[value] = value->type.shape;
    for (std::size_t axis = 0; axis < largest.size(); ++axis)
      largest[axis] = static_cast<std::int64_t>(dimension(value, axis).high);
  }

  void define(const std::vector<Value*>& values, const Facts& facts) {
    for (std::size_t i = 0; i < values.size(); ++i) define(values[i], facts[i]);
  }

  /// Holds until `forget_since` is given an earlier count.
  void narrow(const Value* value, Interval to) {
    narrowed_.emplace_back(value, std::exchange(range(value), common_part(range(value), to)));
  }

  void forget_since(std::size_t count) {
    for (; narrowed_.size() > count; narrowed_.pop_back()) range(narrowed_.back().first) = narrowed_.back().second;
  }

  void assume(const Value* condition, bool holds, int depth = 0) {
    const Node* node = condition->node;
    if (node == nullptr || depth == kDeepestAssumption || !condition->type.shape.empty()) return;
    if (node->op == Op::bit_not) return assume(node->operands[0], !holds, depth + 1);
    if (node->op == (holds ? Op::bit_and : Op::bit_or)) {
      for (const Value* part : node->operands) assume(part, holds, depth + 1);
    }
    if ((node->op != Op::less && node->op != Op::less_equal) || is_floating(node->operands[0]->type.dtype)) return;
    const Value *smaller = node->operands[holds ? 0 : 1], *larger = node->operands[holds ? 1 : 0];
    const int gap = (node->op == Op::less) == holds ? 1 : 0;
    narrow(smaller, {range(smaller).low, range(larger).high - gap});
    narrow(larger, {range(smaller).low + gap, range(larger).high});
  }

  Interval range_where(const Value* condition, bool holds, const Value* value) {
    const std::size_t before = narrowed_.size();
    assume(condition, holds);
    const Interval found = range(value);
    forget_since(before);
    return found;
  }

  /// Without a name it is a side of a factor, or the count of a pool's windows.
  Interval dimension_of_result(const Node& node, const Value* result, std::size_t axis) {
    const ir::Dim size = (*result->dims)[axis];
    if (!size.is_open()) return dimension(result, axis);
    const Node* source = size.name()->node;
    if (source != nullptr && source->op == Op::size && source->operands[0] == result) {
      long double most = 0;
      for (std::size_t each = 0; each < node.operands[0]->type.shape.size(); ++each)
        most = std::max(most, dimension(node.operands[0], each).high);
      return common_part(kAnySize, {0, most + 1});
    }
    const Interval allowed{0, size.bound() ? static_cast<long double>(*size.bound()) : kAnySize.high};
    narrow(size.name(), allowed);
    return common_part(allowed, range(size.name()));
  }

  void run_primitive(const Node& node) {
    if (node.op == Op::size) {
      range(node.result()) = dimension(node.operands[0], static_cast<std::size_t>(node.attributes.axis));
    } else if (has_interval_rule(node)) {
      llvm::SmallVector<Interval, 4> operands;
      for (const Value* operand : node.operands) operands.push_back(range(operand));
      for (std::size_t side = 1; node.op == Op::select && side <= 2; ++side)
        operands[side] = range_where(node.operands[0], side == 1, node.operands[side]);
      range(node.result()) = interval_of(node, operands);
    }
    for (const Value* result : node.results) {
      if (!ir::is_open(result->type)) continue;
      Fact fact{range(result)};
      for (std::size_t axis = 0; axis < result->type.shape.size(); ++axis)
        fact.push_back(dimension_of_result(node, result, axis));
      define(result, fact);
    }
  }

  void arrive(Arrivals& arrivals, const Node& jump) {
    const bool is_first = !std::exchange(arrivals.is_reached, true);
    arrivals.facts.resize(jump.operands.size());
    for (std::size_t i = 0; i < jump.operands.size(); ++i) {
      const Fact& fact = facts_[(relevance_.has(ir::receivers(jump)[i]) ? jump.operands : ir::receivers(jump))[i]->id];
      is_first ? void(arrivals.facts[i] = fact) : include(arrivals.facts[i], fact);
    }
  }

  /// A stack's pushes come before its pops. Until the final run has met them, nothing is known of it.
  void use_stack(const Node& node) {
    if (node.op == Op::pop) {
      const auto pushed = stacks_.find(node.stack);
      const bool is_known = pushed != stacks_.end() && relevance_.is_filled_first(node.stack);
      return define(node.result(), is_known ? pushed->second : nothing_known(node.result()));
    }
    const Fact& fact = facts_[node.operands[0]->id];
    if (is_final_) include(stacks_.try_emplace(node.stack, fact).first->second, fact);
  }

  void run(const ir::Region& region) {
    const std::size_t before = narrowed_.size();
    for (const Node* node : relevance_.nodes_of(region)) {
      if (!run(*node)) break;
    }
    forget_since(before);
  }

  /// Returns whether a run may go on after the node.
  bool run(const Node& node) {
    if (node.op == Op::check) {
      assume(node.operands[0], true);
      return range(node.operands[0]).high != 0;
    }
    if (node.target != nullptr) arrive((node.op == Op::leave ? ends_ : starts_)[node.target], node);
    if (ir::uses_stack(node.op)) use_stack(node);
    if (ir::is_primitive(node.op)) run_primitive(node);
    if (!ir::has_regions(node.op)) return true;
    ends_[&node].is_reached = false;
    if (node.op == Op::block) run(node.regions[0]);
    if (node.op == Op::branch) run_branch(node);
    if (node.op == Op::loop) run_loop(node);
    const Arrivals& end = ends_[&node];
    if (end.is_reached) define(node.results, end.facts);
    return end.is_reached;
  }

  void run_branch(const Node& branch) {
    const Value* condition = branch.operands[0];
    std::array<bool, 2> goes_on{};
    for (const bool holds : {true, false}) {
      if (range(condition).is_exactly(holds ? 0 : 1)) continue;
      const std::size_t before = narrowed_.size();
      assume(condition, holds);
      run(branch.regions[holds ? 0 : 1]);
      forget_since(before);
      goes_on[holds ? 0 : 1] = relevance_.is_left_from(branch.regions[holds ? 0 : 1]);
    }
    if (goes_on[0] != goes_on[1]) assume(condition, goes_on[0]);
  }

  /// Returns the next trip's arguments, or null if there is none.
  const Facts* run_trip(const Node& loop, const Facts& arguments) {
    starts_[&loop].is_reached = false;
    define(loop.regions[0].arguments, arguments);
    run(loop.regions[0]);
    const Arrivals& start = starts_[&loop];
    return start.is_reached ? &start.facts : nullptr;
  }

  /// The bound of a loop that ends once a mask that it carries is false throughout.
  std::optional<std::int64_t> count_masked_trips(const Node& loop, const Facts& first) {
    const std::vector<Value*>& carried = loop.regions[0].arguments;
    Facts unknown;
    std::vector<Interval> starts;
    for (const auto [argument, fact] : llvm::zip(carried, first)) {
      unknown.push_back(nothing_known(argument));
      starts.push_back(fact.front());
    }
    for (std::size_t mask = 0; mask < carried.size(); ++mask) {
      const ir::Type& type = carried[mask]->type;
      if (type.dtype != boolean || type.shape.empty() || ir::is_open(type)) continue;
      Facts all_out = unknown;
      all_out[mask].front() = {0, 0};
      if (run_trip(loop, all_out) != nullptr) continue;
      run_trip(loop, unknown);
      const auto trips = trips_of_one_item(loop, mask, starts, kMostTrips, [&](const Value* x) { return range(x); });
      if (trips) return *trips + 1;
    }
    return std::nullopt;
  }

  /// Grows the first trip's arguments to those of all trips, and returns their count.
  std::optional<std::int64_t> count_trips(const Node& loop, Facts& all) {
    const std::optional<std::int64_t> masked = count_masked_trips(loop, all);
    Facts arguments = all;
    std::int64_t patience = counted_.contains(&loop) || masked ? kMostTrips : kFewTrips;
    for (std::int64_t trips = 1; trips <= std::min(patience, kMostTrips); ++trips) {
      const Facts* next = run_trip(loop, arguments);
      if (next == nullptr || trips == masked) return trips;
      if (*next == arguments) return masked;
      // A list doubles its room when that is full.
      if (has_larger_tensor(*next, all)) patience = std::max(patience, 2 * trips + 1);
      include(all, arguments = *next);
    }
    // Whatever still grows is given up.
    for (bool grows = true; grows;) {
      grows = false;
      const Facts* next = run_trip(loop, all);
      for (std::size_t i = 0; next != nullptr && i < all.size(); ++i) {
        const Fact limits = nothing_known(loop.regions[0].arguments[i]), before = all[i];
        for (std::size_t part = 0; part < limits.size(); ++part) {
          if ((*next)[i][part].low < all[i][part].low) all[i][part].low = limits[part].low;
          if ((*next)[i][part].high > all[i][part].high) all[i][part].high = limits[part].high;
        }
        grows = grows || all[i] != before;
      }
    }
    return std::nullopt;
  }

  /// While one loop's trips are counted, those inside it are run once, knowing nothing of what they carry. So the time
  /// is the sum of the loops' trips, and not their product.
  void run_loop(const Node& loop) {
    Facts all;
    for (const Value* argument : loop.regions[0].arguments) {
      const bool is_known = is_final_ && relevance_.has(argument);
      all.push_back(is_known ? facts_[loop.operands[all.size()]->id] : nothing_known(argument));
    }
    if (is_final_) {
      // The final run makes the jumps out of the loop again, and knows more.
      const llvm::SaveAndRestore counting(is_final_, false);
      const llvm::SaveAndRestore ends(ends_, decltype(ends_)()), starts(starts_, decltype(starts_)());
      bounds.trips[&loop] = count_trips(loop, all);
    }
    run_trip(loop, all);
  }

  const Loops& counted_;
  const Relevance relevance_;
  Facts facts_;  ///< By `Value::id`.
  std::vector<std::pair<const Value*, Interval>> narrowed_;
  llvm::DenseMap<const Node*, Arrivals> ends_, starts_;
  std::unordered_map<std::size_t, Fact> stacks_;
  /// The facts cover every run of the current node, which is met only once in this way.
  bool is_final_ = true;
};

}  // namespace

Shape Bounds::largest_shape(const Value* value) const {
  const auto found = shapes.find(value);
  return found != shapes.end() ? found->second : detail::with_open_as(value->type.shape, 0);
}

Bounds find_bounds(const ir::Graph& graph, const Loops& counted) { return Executor(graph, counted).bounds; }

}  // namespace graphlift::aot
