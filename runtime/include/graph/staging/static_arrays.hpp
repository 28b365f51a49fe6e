// A static local that is a C array, and that its first call initialises. Its slot holds a `std::array`.
#pragma once

#include <array>

#include "graph/staging/state.hpp"

namespace graph::staging {

template <class T>
using Boxed = std::array<std::remove_cv_t<std::remove_extent_t<T>>, std::extent_v<T>>;

template <class SourceSite, class Declare>
auto& original_static_array(const Declare& declare) {
  using T = std::remove_reference_t<decltype(declare())>;
  const auto boxed = [&]() -> auto& {
    return reinterpret_cast<Boxed<T>&>(const_cast<std::remove_cv_t<T>&>(declare()));
  };
  return reinterpret_cast<T&>(staging::original_static<SourceSite>(boxed));
}

template <class Twins, class T, class SourceSite, class Initialiser>
T& static_local_array(const char* name, bool is_independent, const Initialiser& initialiser) {
  const auto boxed = [&] { return Held<Boxed<T>>(reinterpret_cast<const Boxed<T>&>(initialiser().object)); };
  return reinterpret_cast<T&>(staging::static_local<Twins, Boxed<T>, SourceSite>(name, is_independent, boxed));
}

}  // namespace graph::staging
