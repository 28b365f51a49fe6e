#include "trace/objects/objects.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <utility>

#include "core/raise.h"
#include "graph/staging/classes.hpp"
#include "graph/staging/library.hpp"
#include "trace/arrays/texts.h"
#include "trace/caller/idle_walker.h"
#include "trace/control/scope.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"
#include "trace/objects/number_states.h"
#include "trace/objects/optionals.h"

namespace graph::trace {
namespace {

void track_all(Trace& trace, LocalRecord& owner) {
  for (const Leaf& number : Layout(owner.held.object).numbers) {
    if (!trace.memory.find(number.address)) track(trace, owner, number, State::of({number.contents()}));
  }
}

/// The owner of an object whose structure is about to change, which cannot be undone or made conditional.
LocalRecord& owner_under_host_control(Trace& trace, const staging::Object& object) {
  LocalRecord* owner = find_owner(trace, object.address);
  if (owner == nullptr) {
    trace.arrays.require_on_host(object.address);
    detail::raise(
        "this changes a container, string or pointer that outlives the call, or the shape of such a matrix or the "
        "alternative of such a variant, or hands the caller's numbers to a library function that writes them; that "
        "would happen only while tracing, so work on a local copy and return it");
  }
  const Origin control = control_over(trace, *owner);
  if (control.kind == Origin::Kind::loop) trace.specialisations.unroll(control.loop, Unrolling::whole);
  if (control.kind != Origin::Kind::host) {
    detail::raise(
        "a tensor decides whether this happens, but only the host can change a size, a text, a pointer or "
        "whether an optional has a value; keep the structure the same on every path");
  }
  if (object.walk_at != nullptr) trace.moves.lineage.forget_erased(object);
  return *owner;
}

/// Names leaves as the user would spell them, as far as fields go.
class Namer final : public IdleWalker {
 public:
  Namer(Trace& owner, const char* name) : trace_(owner), name_(name) {}

 private:
  void tensor(const Tensor& tensor) override {
    const CellPtr& cell = trace_.memory.find(&tensor);
    if (!cell || (cell->leaf && !cell->name.empty())) return;
    cell->name = field_ != nullptr ? detail::concatenate(name_, '.', field_) : name_;
  }
  void variable(const Variable& variable) override { tensor(detail::VariableAccess::tensor(variable)); }
  bool sequence(const staging::Sequence& /*sequence*/) override { return false; }
  bool field(const char* name, const void* /*address*/, std::size_t /*size*/) override {
    field_ = name;
    return true;
  }

  Trace& trace_;
  const char* name_;
  const char* field_ = nullptr;
};

}  // namespace

LocalRecord* find_owner(Trace& trace, const void* address) {
  // Most objects that are changed are whole variables, which need no walk. Newer objects are the likelier.
  for (auto holder = trace.locals.rbegin(); holder != trace.locals.rend(); ++holder) {
    if (holder->held.object.address == address) return &*holder;
  }
  for (auto holder = trace.locals.rbegin(); holder != trace.locals.rend(); ++holder) {
    const Layout layout(holder->held.object);
    if (std::ranges::count(layout.nodes, address) + std::ranges::count(layout.leaves, address, &Leaf::address) > 0) {
      return &*holder;
    }
  }
  return nullptr;
}

const CellPtr& track(Trace& trace, LocalRecord& owner, const Leaf& number, State state) {
  owner.cells.push_back(number.address);
  return trace.memory.create(number.address, number.number, std::move(state), owner.birth);
}

Origin control_over(const Trace& trace, const LocalRecord& owner) {
  Origin control;
  for (std::size_t i = 0; i < trace.control.scopes.size(); ++i) {
    const Scope& scope = *trace.control.scopes[i];
    if (scope.staged && scope.opened > owner.birth && owner.own_loop != i) control = join(control, scope.control);
  }
  return control;
}

void track_numbers_around(Trace& trace, const void* address) {
  if (LocalRecord* owner = find_owner(trace, address)) track_all(trace, *owner);
}

bool write_character(Trace& trace, const Leaf& number, const State& state) {
  if (number.number->bytes != 1) return false;
  const auto* character = static_cast<const char*>(number.address);
  for (const LocalRecord& holder : trace.locals) {
    for (const Layout::Text& owned : Layout(holder.held.object).texts) {
      const std::less<const char*> before;
      if (before(character, owned.text.data()) || before(owned.text.data() + owned.text.size(), character)) continue;
      start_changing_text(trace, owned.address);
      if (is_whole_local_text(trace, owned.address)) start_using_texts_for(trace, scalar_of(state, *number.number));
      owner_under_host_control(trace, {owned.address, 0, nullptr});
      *const_cast<char*>(character) = static_cast<char>(staging::demand(scalar_of(state, *number.number)));
      return true;
    }
  }
  return false;
}

std::optional<std::uint64_t> birth_of(Trace& trace, const void* address) {
  const LocalRecord* owner = find_owner(trace, address);
  return owner != nullptr ? std::optional(owner->birth) : std::nullopt;
}

Origin control_since(const Trace& trace, std::uint64_t birth) {
  return control_over(trace, {.held = {}, .birth = birth});
}

}  // namespace graph::trace

namespace graph::staging {

using namespace trace;  // NOLINT(google-build-using-namespace): the rest of this file is made of the above.

Registration::Registration(const Copyable& held) {
  Trace& trace = Trace::current();
  const auto position = trace.locals.insert(trace.locals.end(), {.held = held, .birth = trace.memory.tick()});
  record_ = &*position;
  record_->position = position;
}

Registration::~Registration() {
  auto& trace = static_cast<Trace&>(*detail::recorder);
  trace.moves.lineage.forget(record_->held.object);
  for (const void* address : record_->cells) trace.memory.destroy(address);
  trace.locals.erase(record_->position);
}

void Registration::copy_numbers(std::initializer_list<Object> parts) const {
  Trace& trace = Trace::current();
  NumberStates states;
  for (const Object& part : parts) states.copy_from(trace, part);
  states.give_to(trace, *record_, record_->held.object);
}

void Registration::set_number(const Scalar& value) const {
  track(Trace::current(), *record_, {record_->held.object.address, value.type}, trace::state_of(value));
}

void Registration::unset_numbers() const {
  for (const Leaf& number : Layout(record_->held.object).numbers) track(Trace::current(), *record_, number, {});
}

void Registration::backdate(const Registration& elder) const {
  Trace& trace = Trace::current();
  const Layout layout(record_->held.object);
  Moves::Carried buffers;
  trace.moves.pick_up_buffers(layout, buffers);
  record_->birth = elder.record_->birth;
  trace.moves.put_down_buffers(record_->held.object, buffers);
  track_all(trace, *record_);
  trace.arrays.backdate(layout, record_->birth);
  for (const Layout::Whole& whole : layout.wholes) trace.arrays.buffers.backdate(whole, record_->birth);
  for (const Leaf& leaf : layout.leaves) {
    const trace::CellPtr cell = trace.memory.find(leaf.address);
    cell->birth = record_->birth;
    trace.states.write(cell, std::exchange(cell->state, {}));
  }
}

void synchronise(Object object) {
  Trace& trace = Trace::current();
  // The caller's string is no buffer, though a layout may take it as one.
  if (is_text(object) && trace.caller.read(object, Depth::whole)) return;
  const Layout layout(object);
  if (empty_one_optional(trace, object, layout)) return synchronise(object);
  for (const Layout::Whole& whole : layout.wholes) trace.fallbacks.give_up(trace.arrays.buffers.site_of(whole));
  trace.arrays.make_real(layout);
  for (const TextView& view : layout.views) trace.caller.read_view(view);
  for (const Pointer& pointer : layout.pointers) {
    if (pointer.type != nullptr) trace.caller.expose(pointer.target);
  }
  for (const Leaf& number : layout.numbers) {
    if (trace.arrays.indirect(number.address)) {
      trace.arrays.require_on_host(number.address);
      demand(load(number.address, *number.number));
      detail::raise("a library function is given an element that a tensor chooses; pass it a local copy instead");
    }
    const trace::CellPtr cell = trace.memory.find(number.address);
    if (!cell || !cell->number) continue;
    const std::uint64_t bits = demand(load(number.address, *cell->number));
    if (!cell->leaf) {
      std::memcpy(const_cast<void*>(number.address), &bits, cell->number->bytes);
    } else if (cell->state.kind != State::Kind::input) {
      detail::raise("a library function would read a number of the caller's that this call has written; ",
                    "pass it a local copy instead");
    }
  }
}

void surrender(Object object) {
  Trace& trace = Trace::current();
  trace::LocalRecord& owner = owner_under_host_control(trace, object);
  synchronise(object);
  untrack(trace, owner, Layout(object));
}

void discard_numbers(Object object) {
  Trace& trace = Trace::current();
  start_changing_text(trace, object.address);
  trace::LocalRecord& owner = owner_under_host_control(trace, object);
  const Layout layout(object);
  trace.moves.clear_container_marks(layout.nodes);
  untrack(trace, owner, layout);
}

struct Transfer::Record {
  struct Source {
    trace::LocalRecord* owner;
    std::vector<std::optional<State>> own_states;  ///< Of the numbers in the object's own bytes, which it keeps.
    std::vector<Leaf> own_numbers;
  };
  std::vector<Source> sources;
  NumberStates states;
  Moves::Carried buffers;
};

Transfer::Transfer(std::initializer_list<Object> sources) {
  Trace& trace = Trace::current();
  auto record = std::make_unique<Record>();
  for (const Object& source : sources) {
    const Layout layout(source);
    trace.moves.require_containers(layout.nodes);
    trace.moves.pick_up_buffers(layout, record->buffers);
    if (layout.numbers.empty() && layout.wholes.empty() && layout.cursors.empty()) continue;
    Record::Source& kept = record->sources.emplace_back(Record::Source{find_owner(trace, source.address), {}, {}});
    const std::size_t first = record->states.numbers.size();
    record->states.take_from(trace, *kept.owner, source, layout);
    for (std::size_t i = 0; i < layout.numbers.size(); ++i) {
      const std::optional<State>& state = record->states.numbers[first + i];
      if (number_of(layout.numbers[i].address) - number_of(source.address) >= source.size || !state) continue;
      kept.own_numbers.push_back(layout.numbers[i]);
      kept.own_states.push_back(state);
    }
  }
  record_ = record.release();
}

Transfer::~Transfer() { delete record_; }

void Transfer::arrive(Object target) const {
  Trace& trace = Trace::current();
  trace.moves.put_down_buffers(target, record_->buffers);
  if (record_->sources.empty()) return;
  for (const Record::Source& source : record_->sources) {
    for (std::size_t i = 0; i < source.own_numbers.size(); ++i) {
      track(trace, *source.owner, source.own_numbers[i], source.own_states[i].value_or(State()));
    }
  }
  record_->states.give_to(trace, *find_owner(trace, target.address), target);
}

void ends_with_loop(const void* variable) {
  Trace& trace = Trace::current();
  find_owner(trace, variable)->own_loop = trace.control.scopes.size();
}

bool is_free_to_change(Object container) {
  Trace& trace = Trace::current();
  const LocalRecord* owner = find_owner(trace, container.address);
  return owner != nullptr && control_over(trace, *owner).kind == Origin::Kind::host;
}

void allow_change(Object container) { owner_under_host_control(Trace::current(), container); }

void change_end(Object container, Callback<void> change) {
  Trace& trace = Trace::current();
  trace::LocalRecord& owner = owner_under_host_control(trace, container);
  NumberStates states;
  states.take_from(trace, owner, container, Layout(container));
  change();
  states.give_to(trace, owner, container);
}

bool assign_leaves(Object to, Object from) {
  const Layout target(to), source(from);
  Trace& trace = Trace::current();
  const bool may_move = !target.cursors.empty() && target.views.empty();
  if (target.form != source.form && !(may_move && trace.arrays.move_cursors(target, source))) return false;
  const auto show_the_same = [&](const TextView& a, const TextView& b) {
    trace.caller.compare(a.data, b.data);
    if (a.data == b.data) return true;
    trace.caller.read_view(a);
    trace.caller.read_view(b);
    return a.text() == b.text();
  };
  if (!std::ranges::equal(target.views, source.views, show_the_same)) return false;
  trace.moves.require_containers(source.nodes);
  trace.moves.clear_container_marks(target.nodes);
  std::vector<State> states;
  for (const Leaf& leaf : source.leaves) states.push_back(trace.states.at(leaf));
  std::vector<BufferValue> wholes;
  for (const Layout::Whole& whole : source.wholes) wholes.push_back(trace.arrays.buffers.value_of(whole));
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (!stays_engaged(trace, target, i, states[i])) trace.states.set(target.leaves[i], std::move(states[i]));
  }
  for (std::size_t i = 0; i < wholes.size(); ++i) trace.arrays.buffers.assign(target.wholes[i], wholes[i]);
  return true;
}

void copy_numbers(Object to, Object from) {
  Trace& trace = Trace::current();
  NumberStates states;
  states.copy_from(trace, from);
  states.give_to(trace, owner_under_host_control(trace, to), to);
}

void name_leaves(Object object, const char* name) {
  if (Trace::current().caller.has(object.address)) return;
  trace::Namer namer(Trace::current(), name);
  object.walk(namer);
}

}  // namespace graph::staging
