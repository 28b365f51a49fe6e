// Objects that a first call makes: a `Variable` in the caller's `optional` or smart pointer, and static locals.
#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "graph/staging/state.hpp"
#include "tensor/raise.h"
#include "trace/layout.h"
#include "trace/numbers.h"
#include "trace/scope.h"

namespace graph::staging {
namespace {

using trace::Leaf;
using trace::State;
using trace::Trace;

/// Later code asks the host whether the holder is filled, so the answer must be the same on every path.
void require_host_control(Trace& trace, const char* name) {
  Origin control;
  for (const trace::Scope* scope : trace.scopes) {
    if (scope->staged) control = trace::join(control, scope->control);
  }
  if (control.kind == Origin::Kind::loop) {
    trace.pins.unroll(control.loop, trace::Unrolling::first_trip);
    trace.pins.unroll(control.loop, trace::Unrolling::whole);
  }
  if (control.kind != Origin::Kind::host) {
    detail::raise("a tensor decides whether ", trace::describe(name),
                  " is made on this call; make it before the first condition on a tensor");
  }
}

/// The states that the leaves of `made`, a copy of `value`, start with. Those of its variables are shared with `value`.
std::vector<std::pair<Leaf, State>> first_states(Trace& trace, const Object& value, const Object& made,
                                                 std::span<const Leaf> leaves) {
  const trace::Layout from(value), to(made);
  std::unordered_map<const void*, Leaf> sources;
  for (std::size_t i = 0; i < to.leaves.size(); ++i) sources.emplace(to.leaves[i].address, from.leaves[i]);
  std::vector<std::pair<Leaf, State>> states;
  for (const Leaf& leaf : leaves) {
    const auto source = sources.find(leaf.address);
    State state = trace.state_at(source != sources.end() ? source->second : leaf);
    if (state.has_value()) states.emplace_back(leaf, std::move(state));
  }
  return states;
}

}  // namespace

bool is_callers(const void* address) { return Trace::current().signature.locate(address).has_value(); }

void create(const char* name, void* holder, const Copyable& value, const Filling& filling) {
  Trace& trace = Trace::current();
  require_host_control(trace, name);
  trace.creations.push_back(
      {trace.globals.size(), trace.signature.locate(holder).value(), filling, trace::Copy(value)});

  const std::size_t first_leaf = trace.signature.leaves().size();
  const Object made = trace.signature.fill(holder, filling, value.object.address);
  const std::span<const Leaf> leaves = trace.signature.leaves().subspan(first_leaf);
  auto states = first_states(trace, value.object, made, leaves.first(leaves.size() - 1));
  states.emplace_back(leaves.back(), trace::state_of(Number<bool>(true).scalar()));
  trace.add_root({name, made}, first_leaf);
  for (auto& [leaf, state] : states) trace.set_state_at(leaf, std::move(state));
}

void create_now(void* holder, const Copyable& value, const Filling& filling) {
  Trace& trace = Trace::current();
  const Object made = filling.fill(holder, value.object.address);
  trace::Signature signature;
  signature.add(made);
  for (const auto& [leaf, state] : first_states(trace, value.object, made, signature.leaves())) {
    leaf.overwrite(state.contents.array, traits_of(state.contents));
  }
}

void fail_to_replace_variable() {
  detail::raise(
      "a graph function can put a Variable only into an empty optional or smart pointer that outlives the call; "
      "write 'if (!v)' before this, or use 'assign'");
}

void with_statics_locked(Callback<void> action) {
  static std::recursive_mutex mutex;
  const std::scoped_lock lock(mutex);
  action();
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
