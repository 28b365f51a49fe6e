// A `std::unique_ptr` that a twin makes. Its object is staged as the one element of a container would be.
#pragma once

#include <utility>

#include "graph/staging/held.hpp"

namespace graph::staging {

/// `std::make_unique`.
template <class Pointer, class T>
Held<Pointer> owning(Held<T>&& value) {
  Held<Pointer> pointer;
  const Transfer transfer({Object::of(value.object)});
  pointer.object.reset(new T(std::move(value.object)));
  transfer.arrive(Object::of(pointer.object));
  return pointer;
}

}  // namespace graph::staging
