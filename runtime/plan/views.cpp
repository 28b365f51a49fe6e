#include "plan/views.h"

#include <algorithm>
#include <map>

namespace graph::plan {
namespace {

using ir::Value;

constexpr std::size_t kMaxChoices = 64;

bool is_join(const Value* value) {
  return value->node != nullptr && (value->node->op == ir::Op::block || value->node->op == ir::Op::branch);
}

/// To the end of the step that last reads the inner one, since that step could otherwise write over the outer one.
bool covers(const std::vector<Interval>& outer, const std::vector<Interval>& inner) {
  return std::ranges::all_of(inner, [&](const Interval& each) {
    const auto around = std::ranges::lower_bound(outer, each.last | 1U, {}, &Interval::last);
    return around != outer.end() && around->first <= each.first;
  });
}

}  // namespace

std::vector<const Value*> find_views(const Liveness& liveness) {
  std::map<std::size_t, std::vector<const Value*>> sources;
  for (const TimedStep& timed : liveness.steps) {
    for (const auto [from, to] : timed.step->moves) {
      if (is_join(to)) sources[to->id].push_back(from);
    }
  }
  std::vector<const Value*> views;
  // What each view may be, which is never another view. A join comes after those that it chooses between.
  std::map<std::size_t, std::vector<const Value*>> choices;
  for (const Value* value : liveness.values) {
    if (!is_join(value) || is_open(value)) continue;
    std::vector<const Value*> own;
    for (const Value* source : sources[value->id]) {
      const auto view = choices.find(source->id);
      if (view == choices.end()) {
        own.push_back(source);
      } else {
        own.insert(own.end(), view->second.begin(), view->second.end());
      }
    }
    const auto outlives = [&](const Value* choice) {
      const std::vector<Interval>& intervals = liveness.intervals[choice->id];
      return !is_open(choice) && (intervals.empty() || covers(intervals, liveness.intervals[value->id]));
    };
    if (own.empty() || own.size() > kMaxChoices || !std::ranges::all_of(own, outlives)) continue;
    choices.emplace(value->id, std::move(own));
    views.push_back(value);
  }
  return views;
}

}  // namespace graph::plan
