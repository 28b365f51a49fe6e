// Reads and writes of tensors and numbers while tracing.
#include <algorithm>
#include <utility>

#include "api/list_storage.h"
#include "core/raise.h"
#include "graph/error.hpp"
#include "operands/access.h"
#include "trace/control/choices.h"
#include "trace/control/scope.h"
#include "trace/form.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {

using Kind = State::Kind;

void Trace::create(const Tensor* tensor, Contents contents) {
  const bool empty = contents.staged == nullptr && !contents.array;
  if (!empty && !ops::is_blank(contents)) note_placement(contents);
  memory.create(tensor, std::nullopt, empty ? State{Kind::empty} : State::of(std::move(contents)), memory.tick());
}

void Trace::note_placement(const Contents& contents) { placement = meet(placement, placement_of(contents)); }

void Trace::create_copy(const Tensor* tensor, const Tensor* source) {
  memory.create(tensor, std::nullopt, {Kind::empty}, memory.tick());
  assign(tensor, source);
}

void Trace::assign(const Tensor* tensor, const Tensor* source) {
  try {
    set_state_at({tensor, std::nullopt}, state_at({source, std::nullopt}));
    moves.copy_tensor_mark(tensor, source);
  } catch (...) {
    if (!deferred) deferred = std::current_exception();
  }
}

void Trace::destroy(const Tensor* tensor) noexcept { memory.destroy(tensor); }

Contents Trace::read(const Tensor* tensor) {
  throw_deferred();
  moves.require_tensor(tensor);
  const State state = state_at({tensor, std::nullopt});
  return state.split ? splits_.fork(state) : usable(state, memory.find(tensor)->name).contents;
}

void Trace::poison(const Tensor* tensor, const std::string& reason) {
  set_state_at({tensor, std::nullopt},
               {.kind = Kind::poisoned, .poison = std::make_shared<Poison>(Poison{located(reason), {}, {}})});
}

bool Trace::is_poisoned(const Tensor* tensor) { return state_at({tensor, std::nullopt}).kind == Kind::poisoned; }

const CellPtr& Trace::cell_at(const Leaf& leaf) {
  const CellPtr& cell = memory.find(leaf.address);
  if (cell && cell->leaf && cell->number != leaf.number) fail_to_share_bytes();
  // The function of `trace_time` has announced nothing.
  if (cell || !(caller.add_leaf(leaf) || (runs_trace_time && caller.search_for(leaf)))) return cell;
  return memory.find(leaf.address);
}

void Trace::read_as_input(const Tensor& tensor) {
  const State input{Kind::input};
  resolve(*cell_at({&tensor}), input);
}

State Trace::state_at(const Leaf& leaf) {
  if (unwindings > 0) reads_while_unwinding.push_back(leaf.address);
  const CellPtr cell = cell_at(leaf);
  if (cell) return cell->choice ? read_choice(*this, *cell) : splits_.narrowed(resolve(*cell, cell->state));
  if (leaf.number) {
    caller.require_constant(leaf);
    return State::of({leaf.contents()});
  }
  detail::raise("this tensor is not reached from an argument or a global, so its value would be frozen into the graph");
}

const State& Trace::resolve(Cell& cell, const State& state) {
  if (state.kind != Kind::input || !cell.leaf) return state;
  if (!cell.input) {
    const Leaf leaf = signature.leaves()[*cell.leaf];
    const Array array = leaf.contents();
    if (!array || (leaf.is_of_list && array.shape().front() == 0)) {
      caller.require_type(*cell.leaf, std::nullopt);
      return cell.input.emplace(array ? State::of(ops::blank()) : State{Kind::empty});
    }
    ir::Value* argument = sizes.add_input(*cell.leaf);
    input_leaves.push_back(*cell.leaf);
    guards.note_input(argument, *cell.leaf);
    const detail::Traits traits = leaf.number ? detail::Traits{} : traits_of(detail::raw_contents(leaf.tensor()));
    cell.input = State::of(with_traits({{}, argument}, traits), {Origin::Kind::argument});
    note_placement(cell.input->contents);
  }
  caller.note_read(*cell.leaf);
  return *cell.input;
}

const State& Trace::usable(const State& state, const std::string& name) {
  if (state.has_value()) return state;
  if (state.kind != Kind::poisoned) {
    detail::raise(name.empty() ? "a tensor" : describe(name), " is empty; give it a value before using it");
  }
  const Poison& poison = *state.poison;
  const std::string message =
      detail::concatenate(poison.message, "\n  read at ", location().file, ':', location().line);
  const bool on_host = poison.control.kind == Origin::Kind::loop;
  if (poison.carried_by) {
    specialisations.unroll_further(*poison.carried_by, on_host ? Unrolling::whole : Unrolling::first_trip, message);
  }
  if (on_host) specialisations.unroll_further(poison.control.loop, Unrolling::whole, message);
  // After peeling, the disagreement is between later trips, and the user wants to hear of the first.
  const std::string place = poison.message.substr(0, poison.message.find(" is "));
  throw Error(specialisations.first_error && specialisations.first_error->starts_with(place)
                  ? *specialisations.first_error
                  : message);
}

void Trace::set_state_at(const Leaf& leaf, State state) {
  if (!cell_at(leaf) && leaf.number) track_numbers_around(*this, leaf.address);
  const CellPtr cell = memory.find(leaf.address);
  if (!cell && leaf.number && write_character(*this, leaf, state)) return;
  if (!leaf.number) moves.clear_tensor_mark(leaf.address);
  if (!cell) detail::raise("this write cannot be tracked: its target is not reached from a local, argument or global");
  if (cell->choice) return write_choice(*this, *cell, state);
  if (cell->leaf) {
    if (state.kind == Kind::unset) return;
    if (state.kind == Kind::empty)
      detail::raise(describe(cell->name), " outlives the call, and cannot be made empty in it");
    usable(state, "");
    if (!caller.write_flag(*cell->leaf)) written_leaves.push_back(cell);
    write(caller.note_write(*cell->leaf), State::of({Array::scalar(true)}));
  }
  write(cell, std::move(state));
}

void Trace::write(const CellPtr& cell, State state) {
  const auto innermost = std::find_if(scopes.rbegin(), scopes.rend(), [](const Scope* scope) { return scope->staged; });
  const Scope::Start start = innermost != scopes.rend() ? (*innermost)->start : Scope::Start{};
  memory.write(cell, std::move(state), start.clock, start.journal);
}

std::optional<std::size_t> Trace::anchor(const void* address) {
  const std::optional<Anchor> found = caller.anchor(address);
  if (!found) return std::nullopt;
  const auto position = static_cast<std::size_t>(std::ranges::find(anchors, *found) - anchors.begin());
  if (position == anchors.size()) anchors.push_back(*found);
  return position;
}

void Trace::add_pending_writes(std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations) {
  for (const CellPtr& cell : written_leaves) {
    if (!cell->state.has_value() || !cell->leaf) continue;
    add_write(*this, *cell->leaf, cell->state, caller.write_flag(*cell->leaf)->state, values, destinations);
  }
  moves.add_outcomes(values, destinations);
}

}  // namespace graph::trace
