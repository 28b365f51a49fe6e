#include "trace/objects/optionals.h"

#include <algorithm>
#include <span>

#include "core/raise.h"
#include "graph/staging/library.hpp"
#include "trace/numbers.h"
#include "trace/objects/objects.h"

namespace graph::trace {
namespace {

using staging::Copyable;

constexpr NumberType kBool = staging::number_type<bool>();

/// Those of its value, and last its flag.
std::span<const Leaf> leaves_of(const Layout& layout, const Layout::Optional& optional) {
  return std::span(layout.leaves).subspan(optional.first_leaf, optional.leaf_count);
}

void engage_local(Trace& trace, const staging::Object& object, std::size_t position, const Copyable& model) {
  LocalRecord& owner = *find_owner(trace, object.address);
  const Layout::Optional empty = Layout(object).optionals[position];
  const Copy spare(model);
  empty.type->take(empty.address, Layout(spare.object()).optionals[position].address);
  const Layout layout(object);
  for (const Leaf& leaf : leaves_of(layout, layout.optionals[position])) {
    Cell& cell = *(leaf.number ? track(trace, owner, leaf, {}) : trace.memory.find(leaf.address));
    cell.birth = owner.birth;
    cell.state = leaf.address == empty.flag() ? State::of({Array::scalar(false)}) : State();
  }
}

/// A run can give the caller's `optional` only what needs no read of the caller's memory to be found.
void require_plain_value(const Layout& layout, const Layout::Optional& optional) {
  const auto is_inside = [&](const void* address) {
    return number_of(address) - number_of(optional.address) < optional.type->size;
  };
  if (std::ranges::any_of(layout.buffers, is_inside, &staging::Buffer::container) ||
      std::ranges::any_of(layout.pointers, is_inside, &staging::Pointer::address) ||
      std::ranges::any_of(layout.texts, is_inside, &Layout::Text::address) ||
      std::ranges::any_of(layout.views, is_inside, &staging::TextView::address) ||
      std::ranges::any_of(layout.list_parts, is_inside)) {
    detail::raise("this gives an empty optional that outlives the call a container, list, string or pointer, which ",
                  "would happen only while tracing; return the value and let the caller store it");
  }
}

void engage_callers(Trace& trace, const staging::Object& object, std::size_t position, const Copyable& model) {
  const Layout::Optional empty = Layout(object).optionals[position];
  const Layout given(model.object);
  require_plain_value(given, given.optionals[position]);
  const Copy prototype(model), spare(model);
  const Layout::Optional source = Layout(spare.object()).optionals[position];
  trace.caller.engage(empty, source.address, prototype, position);
  // The move made its tensors locals of the trace.
  const Layout made(spare.object());
  for (const Leaf& leaf : leaves_of(made, made.optionals[position])) {
    const auto offset = static_cast<const char*>(leaf.address) - static_cast<const char*>(source.address);
    if (!leaf.number) trace.memory.destroy(static_cast<const char*>(empty.address) + offset);
  }
  const Layout layout(object);
  for (const Leaf& leaf : leaves_of(layout, layout.optionals[position]).first(source.leaf_count - 1)) {
    if (!layout.is_flag(leaf.address)) trace.states.cell_at(leaf)->state = {};
  }
}

}  // namespace

bool is_known_true(const State& flag) {
  return flag.kind == State::Kind::value && flag.contents.staged == nullptr && *flag.contents.array.as<bool>();
}

bool stays_engaged(Trace& trace, const Layout& target, std::size_t position, const State& assigned) {
  const Leaf& leaf = target.leaves[position];
  return leaf.number && target.is_flag(leaf.address) && is_known_true(assigned) && is_known_true(trace.states.at(leaf));
}

bool empty_one_optional(Trace& trace, const staging::Object& object, const Layout& layout) {
  const auto empty = std::ranges::find_if(layout.optionals, [](const Layout::Optional& each) {
    return each.is_engaged && staging::demand(staging::flag_of(each)) == 0;
  });
  if (empty == layout.optionals.end()) return false;
  if (trace.caller.has(empty->address)) {
    detail::raise("a library function would read an optional of the caller's that this call may change; ",
                  "pass it a local copy instead");
  }
  staging::allow_change(object);
  LocalRecord& owner = *find_owner(trace, object.address);
  for (const Leaf& leaf : leaves_of(layout, *empty)) {
    if (!leaf.number) continue;
    trace.memory.destroy(leaf.address);
    std::erase(owner.cells, leaf.address);
  }
  empty->type->reset(empty->address);
  return true;
}

}  // namespace graph::trace

namespace graph::staging {

using trace::Layout;
using trace::Trace;

Scalar flag_of(const Optional& optional) {
  const bool may_differ = optional.is_engaged && Trace::current().memory.find(optional.flag());
  return may_differ ? load(optional.flag(), trace::kBool) : Number<bool>(optional.is_engaged).scalar();
}

bool align_optionals(const Copyable& to, const Copyable& value) {
  Trace& trace = Trace::current();
  if (Layout(to.object).optionals.empty() || is_free_to_change(to.object)) return false;
  const bool is_callers = trace.caller.has(to.object.address);
  if (!is_callers && trace::find_owner(trace, to.object.address) == nullptr) return false;
  while (true) {
    const Layout target(to.object), source(value.object);
    if (target.form == source.form) return true;
    // An array that is taken whole has no state for being unset.
    for (const Layout* layout : {&target, &source}) {
      for (const Layout::Whole& whole : layout->wholes) trace.fallbacks.give_up(trace.arrays.buffers.site_of(whole));
    }
    const auto in_form =
        static_cast<std::size_t>(std::ranges::mismatch(target.form, source.form).in1 - target.form.begin());
    const auto differing = std::ranges::find(target.optionals, in_form, &Layout::Optional::in_form);
    if (differing == target.optionals.end() || differing->type->take == nullptr) return false;
    const auto position = static_cast<std::size_t>(differing - target.optionals.begin());
    if (differing->is_engaged) {
      trace::engage_local(trace, value.object, position, to);
    } else {
      (is_callers ? trace::engage_callers : trace::engage_local)(trace, to.object, position, value);
    }
  }
}

}  // namespace graph::staging
