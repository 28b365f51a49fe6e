#include "trace/states.h"

#include <algorithm>
#include <utility>

#include "api/list_storage.h"
#include "core/raise.h"
#include "graph/error.hpp"
#include "operands/access.h"
#include "trace/arrays/sequences.h"
#include "trace/control/choices.h"
#include "trace/control/scope.h"
#include "trace/numbers.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {

using Kind = State::Kind;

const CellPtr& States::cell_at(const Leaf& leaf) {
  const CellPtr& cell = trace_.memory.find(leaf.address);
  if (cell && cell->leaf && cell->number != leaf.number) fail_to_share_bytes();
  // The function of `trace_time` has announced nothing.
  if (cell || !(trace_.caller.add_leaf(leaf) || (trace_.trace_time.is_running && trace_.caller.search_for(leaf))))
    return cell;
  return trace_.memory.find(leaf.address);
}

void States::read_as_input(const Tensor& tensor) {
  const State input{Kind::input};
  resolve(*cell_at({&tensor}), input);
}

State States::at(const Leaf& leaf) {
  if (trace_.control.unwindings > 0) trace_.control.reads_while_unwinding.push_back(leaf.address);
  if (const std::optional<Position> position = leaf.number ? trace_.arrays.indirect(leaf.address) : std::nullopt)
    return state_of(trace_.arrays.read(*position, *leaf.number));
  const CellPtr cell = cell_at(leaf);
  if (cell) return cell->choice ? read_choice(trace_, *cell) : trace_.splits().narrowed(resolve(*cell, cell->state));
  if (leaf.number) {
    trace_.caller.require_constant(leaf);
    return State::of({leaf.contents()});
  }
  detail::raise("this tensor is not reached from an argument or a global, so its value would be frozen into the graph");
}

const State& States::resolve(Cell& cell, const State& state) {
  if (state.kind != Kind::input || !cell.leaf) return state;
  if (!cell.input) {
    const Leaf leaf = trace_.signature.leaves()[*cell.leaf];
    if (!leaf.number) trace_.caller.note_first_read(*cell.leaf);
    const Array array = leaf.contents();
    if (!array || (leaf.is_of_list && array.shape().front() == 0)) {
      trace_.caller.require_type(*cell.leaf, std::nullopt);
      return cell.input.emplace(array ? State::of(ops::blank()) : State{Kind::empty});
    }
    ir::Value* argument = trace_.sizes.add_input(*cell.leaf);
    trace_.boundary.input_leaves.push_back(*cell.leaf);
    trace_.guards.note_input(argument, *cell.leaf);
    const detail::Traits traits = leaf.number ? detail::Traits{} : traits_of(detail::raw_contents(leaf.tensor()));
    cell.input = State::of(with_traits({{}, argument}, traits), {Origin::Kind::argument});
    trace_.boundary.note_placement(cell.input->contents);
  }
  trace_.caller.note_read(*cell.leaf);
  return *cell.input;
}

const State& States::usable(const State& state, const std::string& name) {
  if (state.has_value()) return state;
  if (state.kind != Kind::poisoned) {
    detail::raise(name.empty() ? "a tensor" : describe(name), " is empty; give it a value before using it");
  }
  const Poison& poison = *state.poison;
  const std::string message =
      detail::concatenate(poison.message, "\n  read at ", trace_.location().file, ':', trace_.location().line);
  const bool on_host = poison.control.kind == Origin::Kind::loop;
  if (poison.carried_by) {
    trace_.specialisations.unroll_further(*poison.carried_by, on_host ? Unrolling::whole : Unrolling::first_trip,
                                          message, poison.subject);
  }
  if (on_host) trace_.specialisations.unroll_further(poison.control.loop, Unrolling::whole, message, poison.subject);
  // After peeling, the disagreement is between later trips, and the user wants to hear of the first.
  const std::optional<Failure>& first = trace_.specialisations.first_error;
  throw Error(first && !poison.subject.empty() && first->subject == poison.subject ? first->message : message);
}

void States::set(const Leaf& leaf, State state) {
  if (const std::optional<Position> position = leaf.number ? trace_.arrays.indirect(leaf.address) : std::nullopt)
    return trace_.arrays.write(*position, scalar_of(state, *leaf.number));
  if (!cell_at(leaf) && leaf.number) track_numbers_around(trace_, leaf.address);
  const CellPtr cell = trace_.memory.find(leaf.address);
  if (!cell && leaf.number && write_character(trace_, leaf, state)) return;
  if (!cell && leaf.number) start_writing_text(trace_, leaf.address);
  if (!leaf.number) trace_.moves.clear_tensor_mark(leaf.address);
  if (!cell) detail::raise("this write cannot be tracked: its target is not reached from a local, argument or global");
  if (cell->choice) return write_choice(trace_, *cell, state);
  if (cell->leaf) {
    if (state.kind == Kind::unset) return;
    if (state.kind == Kind::empty)
      detail::raise(describe(cell->name), " outlives the call, and cannot be made empty in it");
    usable(state, "");
    if (!trace_.caller.write_flag(*cell->leaf)) trace_.boundary.written_leaves.push_back(cell);
    write(trace_.caller.note_write(*cell->leaf), State::of({Array::scalar(true)}));
  }
  write(cell, std::move(state));
}

void States::write(const CellPtr& cell, State state) {
  const auto innermost = std::find_if(trace_.control.scopes.rbegin(), trace_.control.scopes.rend(),
                                      [](const Scope* scope) { return scope->staged; });
  const Scope::Start start = innermost != trace_.control.scopes.rend() ? (*innermost)->start : Scope::Start{};
  trace_.memory.write(cell, std::move(state), start.clock, start.journal);
}

}  // namespace graph::trace
