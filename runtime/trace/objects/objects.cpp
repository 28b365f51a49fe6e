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
#include "trace/control/scope.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"

namespace graph::trace {
namespace {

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

void track_all(Trace& trace, LocalRecord& owner) {
  for (const Leaf& number : Layout(owner.held.object).numbers) {
    if (!trace.memory.find(number.address)) track(trace, owner, number, State::of({number.contents()}));
  }
}

/// Removes the cells of the numbers, and returns their states; nothing for those that had none.
std::vector<std::optional<State>> untrack(Trace& trace, LocalRecord& owner, std::span<const Leaf> numbers) {
  std::vector<std::optional<State>> states;
  for (const Leaf& number : numbers) {
    const CellPtr cell = trace.memory.find(number.address);
    states.push_back(cell ? std::optional(cell->state) : std::nullopt);
    trace.memory.destroy(number.address);
  }
  std::erase_if(owner.cells, [&](const void* address) { return !trace.memory.find(address); });
  return states;
}

/// Appends what must follow the numbers of `source` into a copy of its bytes.
void add_number_states(Trace& trace, const staging::Object& source, std::vector<std::optional<State>>& states) {
  const Layout layout(source);
  trace.moves.require_containers(layout.nodes);
  for (const Leaf& number : layout.numbers) {
    states.push_back(trace.memory.find(number.address) ? std::optional(trace.states.at(number)) : std::nullopt);
  }
}

void give_number_states(Trace& trace, LocalRecord& owner, const staging::Object& object,
                        std::span<std::optional<State>> states) {
  if (std::ranges::none_of(states, [](const auto& state) { return state.has_value(); })) return;
  const Layout layout(object);
  for (std::size_t i = 0; i < std::min(states.size(), layout.numbers.size()); ++i) {
    if (std::optional<State>& state = states[i]) track(trace, owner, layout.numbers[i], std::move(*state));
  }
}

/// What decides whether this point is reached, among the scopes that the object outlives. Paths that have left another
/// scope never see it again.
Origin control_over(const Trace& trace, const LocalRecord& owner) {
  Origin control;
  for (std::size_t i = 0; i < trace.control.scopes.size(); ++i) {
    const Scope& scope = *trace.control.scopes[i];
    if (scope.staged && scope.opened > owner.birth && owner.own_loop != i) control = join(control, scope.control);
  }
  return control;
}

/// The owner of an object whose structure is about to change, which cannot be undone or made conditional.
LocalRecord& owner_under_host_control(Trace& trace, const staging::Object& object) {
  LocalRecord* owner = find_owner(trace, object.address);
  if (owner == nullptr) {
    detail::raise(
        "this changes a container, string or pointer that outlives the call, or hands the caller's numbers "
        "to a library function that writes them; that would happen only while tracing");
  }
  const Origin control = control_over(trace, *owner);
  if (control.kind == Origin::Kind::loop) trace.specialisations.unroll(control.loop, Unrolling::whole);
  if (control.kind != Origin::Kind::host) {
    detail::raise(
        "a tensor decides whether this happens, but only the host can change a size, a text, a pointer or "
        "whether an optional has a value; keep the structure the same on every path");
  }
  return *owner;
}

/// Names leaves as the user would spell them, as far as fields go.
class Namer final : public staging::Walker {
 public:
  Namer(Trace& owner, const char* name) : trace_(owner), name_(name) {}

 private:
  void tensor(const Tensor& tensor) override {
    const CellPtr& cell = trace_.memory.find(&tensor);
    if (!cell || (cell->leaf && !cell->name.empty())) return;
    cell->name = field_ != nullptr ? detail::concatenate(name_, '.', field_) : name_;
  }
  void number(const void* /*address*/, NumberType /*type*/) override {}
  void variable(const Variable& variable) override { tensor(detail::VariableAccess::tensor(variable)); }
  void structure(const void* /*address*/, std::uint64_t /*value*/) override {}
  bool pointer(const staging::Pointer& /*pointer*/) override { return false; }
  bool field(const char* name, const void* /*address*/, std::size_t /*size*/) override {
    field_ = name;
    return true;
  }

  Trace& trace_;
  const char* name_;
  const char* field_ = nullptr;
};

}  // namespace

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
  for (const void* address : record_->cells) trace.memory.destroy(address);
  trace.locals.erase(record_->position);
}

void Registration::copy_numbers(std::initializer_list<Object> parts) const {
  Trace& trace = Trace::current();
  std::vector<std::optional<State>> states;
  for (const Object& part : parts) add_number_states(trace, part, states);
  give_number_states(trace, *record_, record_->held.object, states);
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
  for (const Leaf& leaf : layout.leaves) {
    const trace::CellPtr cell = trace.memory.find(leaf.address);
    cell->birth = record_->birth;
    trace.states.write(cell, std::exchange(cell->state, {}));
  }
}

void synchronise(Object object) {
  Trace& trace = Trace::current();
  const Layout layout(object);
  for (const TextView& view : layout.views) trace.caller.read_view(view);
  for (const Pointer& pointer : layout.pointers) {
    if (pointer.type != nullptr) trace.caller.expose(pointer.target);
  }
  for (const Leaf& number : layout.numbers) {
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
  untrack(trace, owner, Layout(object).numbers);
}

void discard_numbers(Object object) {
  Trace& trace = Trace::current();
  trace::LocalRecord& owner = owner_under_host_control(trace, object);
  const Layout layout(object);
  trace.moves.clear_container_marks(layout.nodes);
  untrack(trace, owner, layout.numbers);
}

struct Transfer::Record {
  struct Source {
    trace::LocalRecord* owner;
    std::vector<std::optional<State>> own_states;  ///< Of the numbers in the object's own bytes, which it keeps.
    std::vector<Leaf> own_numbers;
  };
  std::vector<Source> sources;
  std::vector<std::optional<State>> states;
  Moves::Carried buffers;
};

Transfer::Transfer(std::initializer_list<Object> sources) {
  Trace& trace = Trace::current();
  auto record = std::make_unique<Record>();
  for (const Object& source : sources) {
    const Layout layout(source);
    trace.moves.require_containers(layout.nodes);
    trace.moves.pick_up_buffers(layout, record->buffers);
    if (layout.numbers.empty()) continue;
    Record::Source& kept = record->sources.emplace_back(Record::Source{find_owner(trace, source.address), {}, {}});
    const std::vector<std::optional<State>> states = untrack(trace, *kept.owner, layout.numbers);
    record->states.insert(record->states.end(), states.begin(), states.end());
    for (std::size_t i = 0; i < states.size(); ++i) {
      const auto offset = reinterpret_cast<std::uintptr_t>(layout.numbers[i].address) -
                          reinterpret_cast<std::uintptr_t>(source.address);
      if (offset >= source.size || !states[i]) continue;
      kept.own_numbers.push_back(layout.numbers[i]);
      kept.own_states.push_back(states[i]);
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
  give_number_states(trace, *find_owner(trace, target.address), target, record_->states);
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
  std::vector<std::optional<State>> states = untrack(trace, owner, Layout(container).numbers);
  change();
  give_number_states(trace, owner, container, states);
}

bool assign_leaves(Object to, Object from) {
  const Layout target(to), source(from);
  if (target.form != source.form) return false;
  Trace& trace = Trace::current();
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
  for (std::size_t i = 0; i < states.size(); ++i) trace.states.set(target.leaves[i], std::move(states[i]));
  return true;
}

void copy_numbers(Object to, Object from) {
  Trace& trace = Trace::current();
  std::vector<std::optional<State>> states;
  add_number_states(trace, from, states);
  give_number_states(trace, owner_under_host_control(trace, to), to, states);
}

void name_leaves(Object object, const char* name) {
  if (Trace::current().caller.has(object.address)) return;
  trace::Namer namer(Trace::current(), name);
  object.walk(namer);
}

}  // namespace graph::staging
