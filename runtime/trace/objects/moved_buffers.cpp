// Which of the caller's buffers eager code would have in each container. That is an `int` cell, so it follows the paths
// as any number does, and becomes the outcome of a handover.
#include <optional>
#include <unordered_map>
#include <utility>

#include "trace/numbers.h"
#include "trace/objects/capacities.h"
#include "trace/objects/layout.h"
#include "trace/objects/moves.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

/// A container other than a vector keeps its elements when it gets a new first one. No element has this address.
const void* inside(const staging::Buffer& buffer) { return static_cast<const char*>(buffer.container) + 1; }

}  // namespace

CellPtr Moves::new_buffer_cell(const State& state, std::uint64_t birth) {
  return trace_.memory.create(&trace_.stand_ins.numbers.emplace_back(), staging::number_type<int>(), state, birth);
}

CellPtr Moves::buffer_cell(const staging::Buffer& buffer, bool is_needed) {
  const auto found = buffers_.find(buffer.container);
  if (buffer.first == nullptr || (found == buffers_.end() && !is_needed)) return nullptr;
  const std::optional<std::size_t> anchor = trace_.boundary.anchor(buffer.container);
  const std::optional<std::uint64_t> birth = anchor ? 0 : birth_of(trace_, buffer.container);
  if (found != buffers_.end() && birth == found->second.birth) return found->second.flag;
  if (!birth || !is_needed) return nullptr;

  const auto position = static_cast<int>(handovers.size());
  const State state = anchor ? state_of(staging::Number<int>(position).scalar()) : no_buffer_;
  const CellPtr cell = new_buffer_cell(state, *birth);
  buffers_[buffer.container] = {cell, *birth};
  if (anchor) {
    handovers.push_back({.anchor = *anchor, .walk = buffer.walk, .swap = buffer.swap, .trade = buffer.trade});
    outcomes_.push_back({{cell}, trace_.location(), state});
  }
  return cell;
}

void Moves::pass_buffers(const staging::Object& from, const staging::Object& to, bool both_ways) {
  if (trace_.specialisations.is_for_saved_graph) return;
  const bool is_from_caller = trace_.caller.has(from.address), is_to_caller = trace_.caller.has(to.address);
  const Layout source(from), target(to);
  // An `optional` may have been emptied, and keeps its buffers.
  if (source.buffers.size() != target.buffers.size()) return;
  for (std::size_t i = 0; i < source.buffers.size(); ++i) {
    const staging::Buffer &one = source.buffers[i], &other = target.buffers.at(i);
    if (!buffer_cell(one, is_from_caller) && !buffer_cell(other, both_ways && is_to_caller)) continue;
    const CellPtr first = buffer_cell(one, true), second = buffer_cell(other, true);
    if (!first || !second) continue;
    lineage.pass(one, is_from_caller, other, is_to_caller);
    if (both_ways) lineage.pass(other, is_to_caller, one, is_from_caller);
    State before = first->state;
    trace_.states.write(first, both_ways ? second->state : no_buffer_);
    trace_.states.write(second, std::move(before));
  }
}

void Moves::pick_up_buffers(const Layout& source, Carried& carried) {
  for (const staging::Buffer& buffer : source.buffers) {
    const CellPtr cell = buffer_cell(buffer, false);
    if (!cell) continue;
    carried.emplace_back(buffer.first, cell->state);
    if (buffer.reserve == nullptr) carried.emplace_back(inside(buffer), cell->state);
    trace_.states.write(cell, no_buffer_);
  }
}

void Moves::put_down_buffers(const staging::Object& target, const Carried& carried) {
  if (buffers_.empty()) return;
  const std::unordered_map<const void*, State> states(carried.begin(), carried.end());
  for (const staging::Buffer& buffer : Layout(target).buffers) {
    const auto found = states.find(states.contains(buffer.first) ? buffer.first : inside(buffer));
    const CellPtr cell = buffer_cell(buffer, found != states.end());
    if (cell) trace_.states.write(cell, found != states.end() ? found->second : no_buffer_);
  }
}

void Moves::note_result(const staging::Object& result) {
  const Layout layout(result);
  for (std::size_t i = 0; i < layout.buffers.size(); ++i) {
    const staging::Buffer& buffer = layout.buffers[i];
    const CellPtr cell = buffer_cell(buffer, false);
    if (!cell) continue;
    handovers.push_back(
        {.anchor = i, .walk = buffer.walk, .swap = buffer.swap, .trade = buffer.trade, .is_of_result = true});
    if (std::vector<std::ptrdiff_t> sources = lineage.displaced_sources(buffer); !sources.empty()) {
      handovers.back().trade_displaced = [trade = buffer.trade_displaced, sources = std::move(sources)](
                                             void* a, void* b) { trade(a, b, sources); };
    }
    outcomes_.push_back({{cell}, trace_.location(), no_buffer_});
  }
}

}  // namespace graph::trace

namespace graph::staging {

void pass_buffers(Object from, Object to, bool both_ways) {
  trace::Trace::current().moves.pass_buffers(from, to, both_ways);
}

void match_capacity(Object copy, Object source) {
  const trace::Capacities capacities(source);
  if (capacities.empty()) return;
  const Transfer transfer({copy});
  capacities.reserve_in(copy);
  transfer.arrive(copy);
}

}  // namespace graph::staging
