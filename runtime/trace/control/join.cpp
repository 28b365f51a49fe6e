#include "trace/control/join.h"

#include <algorithm>
#include <utility>

#include "trace/control/joined_type.h"
#include "trace/form.h"

namespace graph::trace {
namespace {

using Kind = State::Kind;

bool is_visible_after(const Scope& scope, const State& state) {
  const auto is_visible = [&](const Contents& each) { return scope.is_older(each); };
  if (!state.split) return is_visible(state.contents);
  return is_visible(state.split->tag) && std::ranges::all_of(state.split->cases, is_visible);
}

}  // namespace

InRegion::InRegion(Trace& trace, ir::Region& region)
    : trace_(trace), region_(&region), before_(std::exchange(trace.region, &region)) {
  if (region.nodes.empty() || !ir::is_terminator(region.nodes.back()->op)) return;
  terminator_ = region.nodes.back();
  region.nodes.pop_back();
}

InRegion::~InRegion() {
  if (terminator_ != nullptr) region_->nodes.push_back(terminator_);
  trace_.region = before_;
}

void store_now(Trace& trace, const Cell& cell, const Arrival& arrival) {
  if (!cell.leaf || !arrival.state.has_value()) return;
  const InRegion here(trace, *arrival.region);
  ir::Node* store = trace.graph->make_node(ir::Op::store, {}, trace.location());
  add_write(trace, *cell.leaf, arrival.state, arrival.write_flag, store->operands, store->effect.destinations);
  Trace::append(*arrival.region, store);
}

State join_at_end(Trace& trace, const Scope& scope, Cell& cell, std::span<const Arrival> arrivals) {
  const State* first = &arrivals.front().state;
  bool agree = true;
  for (const Arrival& arrival : arrivals) {
    if (first->kind == Kind::unset) first = &arrival.state;
    agree = agree && (arrival.state.kind == Kind::unset || same(arrival.state, *first));
  }
  if (agree && is_visible_after(scope, *first)) return *first;

  JoinedType joined(trace, scope);
  Origin origin = agree ? Origin{} : scope.control;
  for (const Arrival& arrival : arrivals) {
    const State& state = trace.states.resolve(cell, arrival.state);
    joined.add(state);
    origin = join(origin, state.origin);
  }
  if (!joined.fits()) {
    for (const Arrival& arrival : arrivals) store_now(trace, cell, arrival);
    return {.kind = Kind::poisoned, .poison = joined.poison(cell, scope.control)};
  }

  for (const Arrival& arrival : arrivals) {
    joined.pass(*arrival.region, trace.states.resolve(cell, arrival.state), arrival.region->nodes.back()->operands);
  }
  const auto add_result = [&](const ir::Type& type) { return trace.graph->add_result(*scope.node, type); };
  State state = joined.receive(*trace.region, add_result, origin);
  if (agree && !state.split) trace.guards.note_forward(state.contents.staged, first->contents.staged);
  return state;
}

}  // namespace graph::trace
