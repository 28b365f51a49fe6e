// Moving and swapping. A local that only the host decides on really hands its buffers over, so capacity, iterators and
// references behave as they do eagerly. Any other object has its values copied, and `trace/moves.h` keeps that unseen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "graph/staging/held.hpp"

namespace graph::staging {

/// Moves from the object at an address.
using Emptying = void (*)(void* object);
using Swapping = void (*)(void* a, void* b);

/// Whether the container is a local, and the host alone decides that this point is reached.
bool is_free_to_change(Object container);
void mark_moved(Object source, bool is_real, Emptying empty);
void redirect_references(Object from, Object to, bool both_ways);
/// Their values have been exchanged. If both are the caller's, their buffers follow when the run has ended.
void mark_swapped(Object a, Object b, Swapping swap);
/// The same for a move, by way of any locals.
void mark_passed(Object from, Object to, Swapping swap);

template <class T>
constexpr Swapping swapping() {
  if constexpr (OwnsBuffers<T> && std::is_move_assignable_v<T>) {
    return [](void* a, void* b) {
      T first(std::move(*static_cast<T*>(a)));
      *static_cast<T*>(a) = std::move(*static_cast<T*>(b));
      *static_cast<T*>(b) = std::move(first);
    };
  } else {
    return nullptr;
  }
}

template <class Container>
Container&& intact(Container&& container) {
  require_intact(__builtin_addressof(container));
  return std::forward<Container>(container);
}

/// Stands beside a reference, which can then follow an element whose value is copied in place of a move.
class Borrow {
 public:
  template <class T>
  explicit Borrow(const T& referent) : Borrow(__builtin_addressof(referent), sizeof referent) {}
  Borrow(const Borrow&) = delete;
  Borrow& operator=(const Borrow&) = delete;
  ~Borrow();

  template <class T>
  T& use(T& /*referent*/) const {
    return *static_cast<T*>(const_cast<void*>(current()));
  }

  /// The trace updates it.
  struct Referent {
    const void* address;
    std::size_t size;
    std::uint64_t birth;
  };

 private:
  Borrow(const void* address, std::size_t size);
  const void* current() const;

  Referent referent_;
};

template <class T>
Held<T> copy_with_capacity(const T& source) {
  Held<T> copy(source);
  if constexpr (kIsInstance<T, std::vector>) {
    const Transfer transfer({Object::of(copy.object)});
    copy.object.reserve(source.capacity());
    transfer.arrive(Object::of(copy.object));
  }
  return copy;
}

/// The value of an object that nothing uses afterwards.
template <class T>
Held<T> taken(T& source) {
  if constexpr (OwnsBuffers<T>) {
    if (is_free_to_change(Object::of(source))) return Held<T>(moving, source);
    return staging::copy_with_capacity(source);
  } else {
    return Held<T>(source);
  }
}

template <class T>
Held<T> moved_and_marked(T& source) {
  const bool is_real = OwnsBuffers<T> && is_free_to_change(Object::of(source));
  Held<T> value = staging::taken(source);
  if (!is_real) redirect_references(Object::of(source), Object::of(value.object), false);
  if constexpr (OwnsBuffers<T>) mark_passed(Object::of(source), Object::of(value.object), swapping<T>());
  mark_moved(Object::of(source), is_real, [](void* object) { const T gone(std::move(*static_cast<T*>(object))); });
  return value;
}

/// What is constructed from `std::move(source)`.
template <class T>
Held<T> moved(T& source) {
  if constexpr (std::is_same_v<T, TensorList>) {
    return Held<T>(T(std::move(source)));
  } else if constexpr (OwnsBuffers<T> || std::is_same_v<T, Tensor>) {
    return staging::moved_and_marked(source);
  } else {
    return Held<T>(source);
  }
}

/// `x[i]` where a `Tensor&&` is expected.
inline Held<Tensor> moved(Element& source) { return staging::moved_and_marked<Tensor>(source); }

/// `std::move(source)` as the argument of a library function, which may or may not move from it.
template <class T>
class Expiring {
 public:
  explicit Expiring(T& source)
      : source_(is_free_to_change(Object::of(source)) ? __builtin_addressof(source) : nullptr),
        copy_(source_ != nullptr ? Held<T>(source) : staging::moved(source)) {}

  T&& get() { return std::move(staging::mutated(source_ != nullptr ? *source_ : copy_.object)); }

 private:
  T* source_;
  Held<T> copy_;
};

/// Move assignment.
template <class T>
T& replace(T& to, Held<T>&& from) {
  if constexpr (OwnsBuffers<T>) mark_passed(Object::of(from.object), Object::of(to), swapping<T>());
  if constexpr (OwnsBuffers<T> && std::is_move_assignable_v<T>) {
    if (is_free_to_change(Object::of(to))) {
      const Transfer transfer({Object::of(from.object)});
      discard_numbers(Object::of(to));
      to = std::move(from.object);
      transfer.arrive(Object::of(to));
      return to;
    }
  }
  staging::assign(to, from.object);
  if constexpr (OwnsBuffers<T>) redirect_references(Object::of(from.object), Object::of(to), false);
  return to;
}

/// The left side of that. As an operator, it has the right side evaluated first.
template <class T>
struct Replaced {
  T& operator=(Held<T>&& value) const {  // NOLINT(misc-unconventional-assign-operator): stands for the object.
    return staging::replace(object, std::move(value));
  }
  T& object;
};

template <class T>
Replaced<T> replaced(T& object) {
  return {object};
}

template <class T>
void swap_objects(T& a, T& b) {
  if (__builtin_addressof(a) == __builtin_addressof(b)) return;
  if constexpr (OwnsBuffers<T>) {
    if (is_free_to_change(Object::of(a)) && is_free_to_change(Object::of(b))) {
      Held<T> first(moving, a);
      staging::replace(a, Held<T>(moving, b));
      staging::replace(b, std::move(first));
      return;
    }
  }
  const Held<T> first(a);
  staging::assign(a, b);
  staging::assign(b, first.object);
  if constexpr (OwnsBuffers<T>) redirect_references(Object::of(a), Object::of(b), true);
  if constexpr (OwnsBuffers<T>) mark_swapped(Object::of(a), Object::of(b), swapping<T>());
}

}  // namespace graph::staging
