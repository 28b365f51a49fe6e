#include "plan/sharing.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

namespace graph::plan {
namespace {

/// What it costs when two values do not share, from most to least.
enum class Loss : std::uint8_t { copy_for_small_change, copy, memory };

struct Wish {
  Move move;
  Loss loss = Loss::memory;
  int loop_depth = 0;
  std::size_t number = 0;
  bool is_scratch = false;  ///< The buffer would get an unrelated value, not a later version of its own.
};

/// In the order in which they should be granted, since granting one can rule out another.
std::vector<Wish> collect_wishes(const Liveness& liveness) {
  std::vector<Wish> wishes;
  for (const auto& [step, time, loop_depth] : liveness.steps) {
    const Loss loss = ir::is_primitive(step->node->op) ? Loss::copy_for_small_change : Loss::copy;
    for (const Move& move : step->moves) wishes.push_back({move, loss, loop_depth, wishes.size()});
    if (step->members.empty() || step->tiny) continue;
    for (const ir::Value* output : step->writes) {
      const Loss otherwise = output->node->op == ir::Op::reshape ? Loss::copy : Loss::memory;
      for (const Read& read : step->reads) {
        if (can_overwrite(*step, read) && !is_open(output)) {
          wishes.push_back({{read.value, output}, otherwise, loop_depth, wishes.size(), otherwise == Loss::memory});
        }
      }
    }
  }
  std::ranges::sort(wishes, {}, [](const Wish& wish) {
    return std::tuple(wish.loss == Loss::memory, -wish.loop_depth, wish.loss, wish.number);
  });
  return wishes;
}

class Groups {
 public:
  explicit Groups(const Liveness& liveness) : leaders_(liveness.intervals.size()), busy_(leaders_.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (const ir::Value* value : liveness.values) {
      for (const auto& [first, last] : liveness.intervals[value->id]) busy_[value->id].emplace(first, last);
    }
  }

  void try_merge(const Move& move) {
    std::size_t small = leader(move.from->id);
    std::size_t large = leader(move.to->id);
    if (busy_[small].size() > busy_[large].size()) std::swap(small, large);
    // Borrowed inputs, constants, views and registers have no intervals, and are never taken over.
    if (small == large || busy_[small].empty() || overlap(busy_[small], busy_[large])) return;
    busy_[large].merge(busy_[small]);
    leaders_[small] = large;
  }

  bool share(const ir::Value* a, const ir::Value* b) const { return leader(a->id) == leader(b->id); }

  std::vector<std::size_t> leaders() && {
    for (std::size_t id = 0; id < leaders_.size(); ++id) leaders_[id] = leader(id);
    return std::move(leaders_);
  }

 private:
  /// Disjoint intervals: the last time of each, by its first.
  using Times = std::map<std::size_t, std::size_t>;

  static bool overlap(const Times& few, const Times& many) {
    return std::ranges::any_of(few, [&](const auto& interval) {
      const auto later = many.upper_bound(interval.second);
      return later != many.begin() && std::prev(later)->second >= interval.first;
    });
  }

  std::size_t leader(std::size_t id) const {
    while (leaders_[id] != id) id = leaders_[id];
    return id;
  }

  std::vector<std::size_t> leaders_;
  std::vector<Times> busy_;
};

}  // namespace

bool may_run_out_of_memory(const Liveness& liveness) {
  return std::ranges::any_of(liveness.steps, [](const TimedStep& timed) { return timed.step->kind == StepKind::call; });
}

std::vector<std::size_t> share_buffers(const Plan& plan, const Liveness& liveness) {
  Groups groups(liveness);
  const bool spares_own_inputs = may_run_out_of_memory(liveness);
  for (const Wish& wish : collect_wishes(liveness)) {
    const auto [from, to] = wish.move;
    const auto takes_over = [&](std::size_t own) {
      const ir::Value* input = plan.graph->body.arguments[own];
      return groups.share(input, wish.move.from) || groups.share(input, wish.move.to);
    };
    if (wish.is_scratch && spares_own_inputs && std::ranges::any_of(plan.graph->own_inputs, takes_over)) continue;
    const bool fits = is_open(from) || is_open(to)
                          ? is_open(from) && is_open(to)
                          : from->type.dtype == to->type.dtype && elements(from) == elements(to);
    if (fits) groups.try_merge(wish.move);
  }
  return std::move(groups).leaders();
}

}  // namespace graph::plan
