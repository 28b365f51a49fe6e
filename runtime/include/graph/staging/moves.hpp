// Moving and swapping. A local that only the host decides on really hands its buffers over, so capacity, iterators and
// references behave as they do eagerly. Any other object has its values copied, and `trace/objects/moves.h` keeps that
// unseen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "graph/staging/control.hpp"
#include "graph/staging/held.hpp"

namespace graph::staging {

/// Moves from the object at an address, and moves it back if `meanwhile` returns true.
using Emptying = void (*)(void* object, Callback<bool> meanwhile);

/// Whether the container is a local, and the host alone decides that this point is reached.
bool is_free_to_change(Object container);
void mark_moved(Object source, bool is_real, Emptying empty);
/// After a copy of values that stands for a move, or with `both_ways` for a swap.
void redirect_references(Object from, Object to, bool both_ways);
/// After the same. Buffers of the caller's follow when the run has ended.
void pass_buffers(Object from, Object to, bool both_ways);
/// Gives the vectors and strings of a copy the capacities of the source's.
void match_capacity(Object copy, Object source);
/// Throws if the object is the caller's, which only a move that is certain can leave empty.
void require_local(const void* object);

template <class T>
void empty_at(void* address, Callback<bool> meanwhile) {
  T& object = *static_cast<T*>(address);
  T taken(std::move(object));
  if (!meanwhile()) return;
  if constexpr (std::is_move_assignable_v<T>) {
    object = std::move(taken);
  } else {
    object.~T();
    ::new (address) T(std::move(taken));
  }
}

/// An argument that `try_emplace` moves from only if the key is new.
template <class T>
T& offered(T& object) {
  require_local(__builtin_addressof(object));
  return object;
}

/// Restarts the trace if the vector is a buffer, whose own size and elements are not the program's.
void require_plain(Object vector);

/// A string or a scattered container, for the functions that take a vector.
template <class Container>
Object as_sequence(const Container& container) {
  return {__builtin_addressof(container), sizeof container, walk_as_sequence<Container>};
}

/// Before a container is used as it is.
template <class Container>
Container&& intact(Container&& container) {
  using Plain = std::remove_cvref_t<Container>;
  if constexpr (FlatContainer<Plain> && requires { typename Plain::allocator_type; })
    require_plain(Object::of(container));
  if constexpr (Scattered<Plain>) require_plain(staging::as_sequence(container));
  require_intact(__builtin_addressof(container));
  return std::forward<Container>(container);
}

/// Stands beside a reference, which can then follow an element whose value is copied in place of a move.
class Borrow {
 public:
  /// `this` cannot follow.
  template <class T>
  explicit Borrow(const T& referent, bool can_follow = true)
      : Borrow(__builtin_addressof(referent), sizeof referent, can_follow) {}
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
    bool can_follow;
  };

 private:
  Borrow(const void* address, std::size_t size, bool can_follow);
  const void* current() const;

  Referent referent_;
};

/// A copy that stands for the object itself.
template <class T>
Held<T> in_place_of(const T& source) {
  Held<T> copy(source);
  if constexpr (OwnsBuffers<T>) {
    match_capacity(Object::of(copy.object), Object::of(source));
    pass_buffers(Object::of(source), Object::of(copy.object), false);
  }
  return copy;
}

/// The value of an object that nothing uses afterwards.
template <class T>
Held<T> taken(T& source) {
  if constexpr (OwnsBuffers<T>) {
    if (is_free_to_change(Object::of(source))) return Held<T>(moving, source);
    return staging::in_place_of(source);
  } else {
    return Held<T>(source);
  }
}

template <class T>
Held<T> moved_and_marked(T& source) {
  const bool is_real = OwnsBuffers<T> && is_free_to_change(Object::of(source));
  Held<T> value = staging::taken(source);
  if (!is_real) redirect_references(Object::of(source), Object::of(value.object), false);
  mark_moved(Object::of(source), is_real, empty_at<T>);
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
  if constexpr (OwnsBuffers<T>) {
    redirect_references(Object::of(from.object), Object::of(to), false);
    pass_buffers(Object::of(from.object), Object::of(to), false);
  }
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
  if constexpr (OwnsBuffers<T>) {
    redirect_references(Object::of(a), Object::of(b), true);
    pass_buffers(Object::of(a), Object::of(b), true);
  }
}

}  // namespace graph::staging
