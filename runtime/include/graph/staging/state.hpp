// State that outlives a call and is not among its arguments: globals, static locals, and what a first call makes.
#pragma once

#include <optional>
#include <type_traits>

#include "graph/staging/control.hpp"
#include "graph/staging/held.hpp"
#include "graph/staging/object.hpp"

namespace graph::staging {

/// Makes a global an input of the trace.
void reach(const Root& global);

template <class Twins, class T>
T& global(const char* name, T& variable) {
  reach({name, Object::of<Twins>(variable)});
  return variable;
}

/// A global that only `host_call` uses.
template <class T>
T& unread_global(const char* name, T& variable) {
  reach({name, Object::unread(variable)});
  return variable;
}

/// How to give an empty `optional` or smart pointer an object, and how to take that back.
struct Filling {
  Object (*fill)(void* holder, const void* value);
  void (*empty)(void* holder);

  template <class Twins, class Holder, class T>
  static Filling of() {
    const auto fill = [](void* address, const void* value) {
      Holder& holder = *static_cast<Holder*>(address);
      if constexpr (SmartPointer<Holder>) {
        holder.reset(new T(*static_cast<const T*>(value)));
      } else {
        holder.emplace(*static_cast<const T*>(value));
      }
      return Object::of<Twins>(*holder);
    };
    return {fill, [](void* holder) { static_cast<Holder*>(holder)->reset(); }};
  }
};

bool is_callers(const void* address);
/// Has each run that gets here put `value` into the caller's holder, which was empty when that run began.
void create(const char* name, void* holder, const Copyable& value, const Filling& filling);
/// Puts a value that is wholly known into the holder, at once.
void create_now(void* holder, const Copyable& value, const Filling& filling);
[[noreturn]] void fail_to_replace_variable();

/// `holder.emplace(...)`, `holder = std::make_unique<T>(...)` and their like, for a `T` that is or has variables.
template <class Twins, class Holder, class T>
Holder& give_variables(Holder& holder, const Held<T>& value) {
  if constexpr (!SmartPointer<Holder>) {
    if (!staging::is_callers(__builtin_addressof(holder)))
      return staging::assign(holder, Held<Holder>(parts, value).object);
  }
  if (holder || !staging::is_callers(__builtin_addressof(holder))) fail_to_replace_variable();
  staging::create("the variable", __builtin_addressof(holder), Copyable::of(value.object),
                  Filling::of<Twins, Holder, T>());
  return holder;
}

/// A twin cannot name the original's static local, so both keep the object here.
template <class T, class SourceSite>
inline constinit std::optional<T> static_slot;

/// Runs `action` while no other thread makes a static local.
void with_statics_locked(Callback<void> action);
/// Runs `action` with every op computed at once.
void with_all_folded(Callback<void> action);

/// The original's side. `declare` holds the user's declaration, and returns the object.
template <class SourceSite, class Declare>
auto& original_static(const Declare& declare) {
  using T = std::remove_reference_t<decltype(declare())>;
  auto& slot = static_slot<std::remove_const_t<T>, SourceSite>;
  bool is_made = false;
  with_statics_locked([&] { is_made = slot.has_value(); });
  if (!is_made) {
    const T& value = declare();
    with_statics_locked([&] {
      if (!slot) slot.emplace(value);
    });
  }
  return static_cast<T&>(slot.value());
}

/// The twin's side. With `is_independent`, the initialiser reads and does nothing, so it can run at any time.
template <class Twins, class T, class SourceSite, class Initialiser>
T& static_local(const char* name, bool is_independent, const Initialiser& initialiser) {
  auto& slot = static_slot<T, SourceSite>;
  const Filling filling = Filling::of<Twins, std::optional<T>, T>();
  if (is_independent) {
    with_statics_locked([&] {
      if (!slot)
        with_all_folded(
            [&] { staging::create_now(__builtin_addressof(slot), Copyable::of(initialiser().object), filling); });
    });
  }
  if (!staging::inspected<Twins>(staging::global<Twins>(name, slot)))
    staging::create(name, __builtin_addressof(slot), Copyable::of(initialiser().object), filling);
  return slot.value();
}

/// A constant that the original keeps to itself. The twin's own copy has to outlive the call too.
template <class Twins, class T, class Initialiser>
const T& static_constant(const char* name, const Initialiser& initialiser) {
  if constexpr (std::is_array_v<T>) {
    static T array;
    static bool is_made = false;
    with_statics_locked([&] {
      if (!is_made) staging::copy_plain(array, staging::synced(initialiser().object));
      is_made = true;
    });
    return staging::global<Twins>(name, array);
  } else {
    return staging::static_local<Twins, T, Initialiser>(name, true, initialiser);
  }
}

}  // namespace graph::staging
