#include "trace/caller/step_order.h"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

namespace graph::trace {

StepOrder::Id StepOrder::add(Footprint::Step step, Id parent) {
  entries_.push_back({std::move(step), parent});
  use(entries_.size() - 1);
  return entries_.size() - 1;
}

void StepOrder::use(Id step) {
  const auto first = static_cast<std::ptrdiff_t>(order_.size());
  for (; step != kNone && !entries_[step].is_placed; step = entries_[step].parent) {
    entries_[step].is_placed = true;
    order_.push_back({step, guards_.guarded_steps().size()});
  }
  std::reverse(order_.begin() + first, order_.end());
}

void StepOrder::need_until(Id step, std::uint64_t time) {
  if (step != kNone) entries_[step].needed_until = std::max(entries_[step].needed_until, time);
}

void StepOrder::truncate(std::size_t mark) {
  for (; order_.size() > mark; order_.pop_back()) entries_[order_.back().step].is_placed = false;
}

std::vector<Footprint::Step> StepOrder::finish() {
  for (Id step = 0; step < entries_.size(); ++step) use(step);
  for (Entry& entry : std::views::reverse(entries_)) {
    need_until(entry.parent, entry.needed_until);
    auto* read = std::get_if<Footprint::StructureRead>(&entry.step);
    if (read != nullptr && !entry.is_superseded) read->needed_until = entry.needed_until;
    if (auto* text = std::get_if<Footprint::TextRead>(&entry.step)) text->needed_until = entry.needed_until;
    if (auto* length = std::get_if<Footprint::LengthRead>(&entry.step)) length->needed_until = entry.needed_until;
  }

  std::vector<std::size_t> ranks(entries_.size());
  for (std::size_t i = 0; i < order_.size(); ++i) ranks[order_[i].step] = i + 1;
  const auto rank = [&](Id step) { return step == kNone ? 0 : ranks[step]; };
  std::vector<std::vector<Footprint::Step>> followers(order_.size() + 1);
  for (Follower& each : followers_)
    followers[std::max(rank(each.first), rank(each.second))].push_back(std::move(each.step));

  std::vector<Footprint::Step> steps;
  std::size_t guards = 0;
  for (std::size_t i = 0; i <= order_.size(); ++i) {
    std::ranges::move(followers[i], std::back_inserter(steps));
    const std::size_t needed = i < order_.size() ? order_[i].guards_before : guards_.guarded_steps().size();
    if (needed > guards) steps.emplace_back(Footprint::GuardsHold{guards = needed});
    if (i < order_.size()) steps.push_back(std::move(entries_[order_[i].step].step));
  }
  return steps;
}

}  // namespace graph::trace
