// What stands for a reference while tracing: `std::reference_wrapper`, the result of `std::minmax`, and pointers to
// members. The host decides what each refers to.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "graph/staging/library.hpp"

namespace graph::staging {

template <class T>
  requires requires(const T& wrapper) {
    { wrapper.get() } -> std::same_as<typename T::type&>;
  }
struct LibraryWalk<T> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const T& wrapper, Walker& walker) {
    static_assert(sizeof wrapper == sizeof(void*), "it is rebound as a pointer is");
    staging::walk_target(reach, __builtin_addressof(wrapper), __builtin_addressof(wrapper.get()), rebind_pointer,
                         walker);
  }
};

template <class T, class Order = Less>
std::pair<const T&, const T&> minmax(const T& a, const T& b, Order&& less = {}) {
  const Number<bool> is_descending = less(b, a);
  return {staging::pick(is_descending, a, b), staging::pick(is_descending, b, a)};
}

/// Lets such a type be written where a name is needed.
template <class T, class Class>
using MemberPointer = T Class::*;

template <class T, class Class>
struct LibraryWalk<T Class::*> : BytesAsStructure {};

/// Tracing also visits code that a run would skip, where the pointer may be null.
template <class T, class Class>
T Class::* non_null(T Class::* member) {
  if (member == nullptr) fail_null_pointer();
  return member;
}

}  // namespace graph::staging
