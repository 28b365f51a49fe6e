// Objects that a first call makes: a `Variable` in the caller's `optional` or smart pointer, and static locals.
#include <algorithm>
#include <utility>

#include "core/raise.h"
#include "graph/staging/state.hpp"
#include "trace/control/scope.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"

namespace graph::staging {
namespace {

using trace::Leaf;
using trace::State;
using trace::Trace;

/// Later code asks the host whether the holder is filled, so the answer must be the same on every path.
void require_host_control(Trace& trace, const char* name) {
  Origin control;
  for (const trace::Scope* scope : trace.control.scopes) {
    if (scope->staged) control = trace::join(control, scope->control);
  }
  if (control.kind == Origin::Kind::loop) {
    trace.specialisations.unroll(control.loop, trace::Unrolling::first_trip);
    trace.specialisations.unroll(control.loop, trace::Unrolling::whole,
                                 "this makes a Variable or a static local on some trips");
  }
  if (control.kind != Origin::Kind::host) {
    detail::raise("a tensor decides whether ", trace::describe(name),
                  " is made on this call; make it before the first condition on a tensor");
  }
}

/// The states that the leaves of `made`, a copy of `value`, start with. Those of its variables are shared with `value`,
/// and a variable of the caller's keeps its own.
std::vector<std::pair<Leaf, State>> first_states(Trace& trace, const Object& value, const trace::Layout& made) {
  std::vector<std::pair<Leaf, State>> states;
  const trace::Layout from(value);
  for (std::size_t i = 0; i < made.leaves.size(); ++i)
    states.emplace_back(made.leaves[i], trace.states.at(from.leaves[i]));
  for (const Variable* variable : from.variables) {
    const Leaf shared{&detail::VariableAccess::tensor(*variable)};
    const State state = trace.states.at(shared);
    if (!trace.memory.find(shared.address)->leaf) states.emplace_back(shared, state);
  }
  // Copying made the tensors locals of the trace.
  for (const auto& [leaf, state] : states) {
    if (!leaf.number) trace.memory.destroy(leaf.address);
  }
  std::erase_if(states, [](const auto& each) { return !each.second.has_value(); });
  return states;
}

}  // namespace

bool is_callers(const void* address) { return Trace::current().caller.has(address); }

void create(const char* name, void* holder, const Copyable& value, const Filling& filling, OnceFlag* once) {
  Trace& trace = Trace::current();
  require_host_control(trace, name);
  // The object is made from the value's own bytes.
  for (const trace::Layout::Whole& whole : trace::Layout(value.object).wholes)
    trace.fallbacks.give_up(trace.arrays.buffers.site_of(whole));
  const trace::Signature::Filled filled = trace.caller.create(name, holder, value, filling, once);
  auto states = first_states(trace, value.object, trace::Layout(filled.made));
  states.emplace_back(Leaf{filled.is_confirmed, number_type<bool>()}, trace::state_of(Number<bool>(true).scalar()));
  for (auto& [leaf, state] : states) trace.states.set(leaf, std::move(state));
}

void create_now(void* holder, const Copyable& value, const Filling& filling) {
  Trace& trace = Trace::current();
  const Object made = filling.fill(holder, value.object.address);
  for (const auto& [leaf, state] : first_states(trace, value.object, trace::Layout(made))) {
    leaf.overwrite(state.contents.array, traits_of(state.contents));
  }
}

void fail_to_replace_variable() {
  detail::raise(
      "a graph function can put a Variable only into an empty optional or smart pointer that outlives the call; "
      "write 'if (!v)' before this, or use 'assign'");
}

bool is_initialised(OnceFlag& flag, const void* slot) {
  Trace& trace = Trace::current();
  if (trace::is_set(flag) || trace.signature.has_filled(slot)) return true;
  trace.caller.note_declaration(flag);
  return false;
}

void with_all_folded(Callback<void> action) {
  struct Restore {
    ~Restore() { flag = before; }
    bool& flag;
    bool before;
  } const restore{Trace::current().folds_all, std::exchange(Trace::current().folds_all, true)};
  action();
}

}  // namespace graph::staging
