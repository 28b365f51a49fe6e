// State that outlives a call and is not among its arguments: globals, static locals, and what a first call makes.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>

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

/// Whether a static local is initialised, and who is initialising it.
struct OnceFlag {
  bool is_set = false;  ///< Used through `std::atomic_ref`, since `<atomic>` would declare POSIX's names.
  const void* owner = nullptr;
  bool owner_calls_host_first = false;
};

bool is_callers(const void* address);
/// Has each run that gets here put `value` into the caller's holder, which was empty when that run began. The holder of
/// a static local has a flag.
void create(const char* name, void* holder, const Copyable& value, const Filling& filling, OnceFlag* once = nullptr);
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
template <class T, class SourceSite>
inline constinit OnceFlag static_flag;

/// As `std::call_once`.
void initialise_once(OnceFlag& flag, Callback<void> initialise);
/// Whether the static local is initialised, or the trace has passed its declaration already.
bool is_initialised(OnceFlag& flag, const void* slot);
/// Runs `action` with every op computed at once.
void with_all_folded(Callback<void> action);

/// The original's side. `declare` holds the user's declaration, and returns the object.
template <class SourceSite, class Declare>
auto& original_static(const Declare& declare) {
  using T = std::remove_reference_t<decltype(declare())>;
  auto& slot = static_slot<std::remove_const_t<T>, SourceSite>;
  initialise_once(static_flag<std::remove_const_t<T>, SourceSite>, [&] { slot.emplace(std::as_const(declare())); });
  return static_cast<T&>(slot.value());
}

/// The twin's side. With `is_independent`, the initialiser reads and does nothing, so it can run at any time.
template <class Twins, class T, class SourceSite, class Initialiser>
T& static_local(const char* name, bool is_independent, const Initialiser& initialiser) {
  auto& slot = static_slot<T, SourceSite>;
  OnceFlag& flag = static_flag<T, SourceSite>;
  const Filling filling = Filling::of<Twins, std::optional<T>, T>();
  if (is_independent) {
    initialise_once(flag, [&] {
      with_all_folded(
          [&] { staging::create_now(__builtin_addressof(slot), Copyable::of(initialiser().object), filling); });
    });
  }
  staging::global<Twins>(name, slot);
  if (staging::is_initialised(flag, __builtin_addressof(slot))) return staging::inspected<Twins>(slot).value();
  staging::create(name, __builtin_addressof(slot), Copyable::of(initialiser().object), filling, &flag);
  return slot.value();
}

/// A constant that the original keeps to itself. The twin's own copy has to outlive the call too.
template <class Twins, class T, class Initialiser>
const T& static_constant(const char* name, const Initialiser& initialiser) {
  if constexpr (std::is_array_v<T>) {
    static T array;
    static constinit OnceFlag flag;
    initialise_once(flag, [&] { staging::copy_plain(array, staging::synced(initialiser().object)); });
    return staging::global<Twins>(name, array);
  } else {
    return staging::static_local<Twins, T, Initialiser>(name, true, initialiser);
  }
}

}  // namespace graph::staging
