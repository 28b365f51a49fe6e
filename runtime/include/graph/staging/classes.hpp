// What the user's classes need beyond their fields: dynamic types, and destructors.
#pragma once

#include <cstdint>
#include <new>
#include <type_traits>
#include <typeinfo>

#include "graph/staging/caller.hpp"
#include "graph/staging/control.hpp"
#include "graph/staging/held.hpp"

namespace graph::staging {

#if defined(__cpp_rtti)

/// The object, if its dynamic type is `Derived` itself.
template <class Derived, class Base>
Derived* as_exactly(Base& object) {
  if (typeid(object) != typeid(Derived)) return nullptr;
  return static_cast<Derived*>(const_cast<void*>(dynamic_cast<const void*>(__builtin_addressof(object))));
}

template <class... Known, class Base>
bool is_one_of([[maybe_unused]] const Base& object) {
  return ((typeid(object) == typeid(Known)) || ...);
}

/// Walks an object as its dynamic type, which is part of its structure.
template <class Twins, class... Known, class Base>
void walk_as_one_of(const Base& object, Walker& walker) {
  std::uint64_t position = 0;
  [[maybe_unused]] const auto walk_if = [&](const auto* derived) {
    ++position;
    if (derived == nullptr) return false;
    walker.structure(__builtin_addressof(object), position);
    const Walk walk_fields = [](const void* address, Walker& inner) {
      Twins::walk(Reach<Twins>{}, static_cast<decltype(derived)>(address), inner);
    };
    walker.elements({derived, 1, sizeof *derived, walk_fields, Elements::Storage::around, false});
    walk_fields(derived, walker);
    return true;
  };
  if ((walk_if(staging::as_exactly<const Known>(object)) || ...)) return;
  walker.structure(__builtin_addressof(object), reinterpret_cast<std::uintptr_t>(&typeid(object)));
  Twins::walk(Reach<Twins>{}, __builtin_addressof(object), walker);
}

#endif

/// The result of a cast to a derived class.
template <class Twins, class T>
T* followed(T* object) {
  if (object != nullptr) reach_derived(Object::of<Twins>(*object));
  return object;
}

/// For a virtual call or a call through a pointer whose target has no twin.
[[noreturn]] void fail_unseen_target();

/// Runs `rest`, and `cleanup` on every way out of it: its end, a jump, a `throw`, an op that fails.
bool guarded(Callback<void> cleanup, Code rest);

template <class T>
void destroy(const T& object) {
  if constexpr (std::is_array_v<T>) {
    for (const auto& element : object) staging::destroy(element);
  } else {
    object.~T();
  }
}

/// Like `Held`, for a class whose own destructor or copy operations must not run unconverted. `dismantle` destroys the
/// object's members instead.
template <class T>
class Scoped {
  class Storage {
   public:
    template <class... Parts>
    explicit Storage(void (*dismantle)(T&), const Parts&... elements)
        : object_(*::new(static_cast<void*>(bytes_)) T(assemble<T>(elements...))), dismantle_(dismantle) {}
    Storage(const Storage&) = delete;
    Storage& operator=(const Storage&) = delete;
    ~Storage() { dismantle_(object_); }
    T& object() const { return object_; }

   private:
    alignas(T) unsigned char bytes_[sizeof(T)]{};
    T& object_;
    void (*dismantle_)(T&);
  } storage_;

 public:
  template <class Body, class... Parts>
  Scoped(void (*dismantle)(T&), const Body& body, const Parts&... elements) : storage_(dismantle, elements...) {
    registration.copy_numbers({staging::contents_of(elements)...});
    body(object);
  }

  T& object = storage_.object();
  Registration registration{Copyable{Object::of(object)}};
};

}  // namespace graph::staging
