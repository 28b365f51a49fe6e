// Objects of any type, as the runtime sees them.
#pragma once

#include <cstddef>

#include "graph/staging/walk.hpp"

namespace graph::staging {

struct Object {
  const void* address;
  std::size_t size;
  Walk walk_at;

  template <class Twins = void, class T>
  static Object of(const T& object) {
    return {__builtin_addressof(object), sizeof(T), staging::walk_at<Twins, T>};
  }

  /// An object that the graph does not look into.
  template <class T>
  static Object unread(const T& object) {
    return {__builtin_addressof(object), 1, [](const void* /*address*/, Walker& /*walker*/) {}};
  }

  void walk(Walker& walker) const { walk_at(address, walker); }
};

/// What a copy is constructed from. That of a `unique_ptr` has a copy of the object, and stands for a move.
template <class T>
decltype(auto) copy_source(const T& source) {
  if constexpr (Owner<T>) {
    return source ? T(new typename T::element_type(*source)) : T();
  } else {
    return (source);
  }
}

/// An object that the runtime can make copies of, with the same structure and bytes.
struct Copyable {
  Object object;
  void* (*copy)(const void* source) = nullptr;
  void (*destroy)(void* copy) = nullptr;

  template <class T>
  static Copyable of(const T& object) {
    struct Box {  // An array can be copied only as a member.
      T value;
    };
    const auto duplicate = [](const void* source) -> void* {
      if constexpr (Owner<T>) {
        return new Box{staging::copy_source(*static_cast<const T*>(source))};
      } else {
        return new Box(*static_cast<const Box*>(source));
      }
    };
    return {Object::of(object), duplicate, [](void* copy) { delete static_cast<Box*>(copy); }};
  }
};

/// An object of the caller's that a call can reach: an argument or a global.
struct Root {
  const char* name;
  Object object;
  /// The object, if it is a list that was passed by value. The run may then change its tensors in place.
  TensorList* own_list = nullptr;
  bool is_implicit = false;  ///< `this` or a capture.
};

/// Stands for a place in the source, with the template arguments of the functions and class around it.
template <std::uint64_t, class...>
struct Entry {};

/// A template argument that is no type.
template <auto>
struct Value {};

}  // namespace graph::staging
