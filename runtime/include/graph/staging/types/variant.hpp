// `std::variant` while tracing. Which alternative it holds is structure, and that one is staged like any object.
#pragma once

#include <cstddef>
#include <utility>

#include "graph/staging/held.hpp"

namespace graph::staging {

/// Told by its members, since <variant> would slow every compilation.
template <template <class...> class Variant, class... Alternatives>
  requires requires(const Variant<Alternatives...>& variant) { variant.valueless_by_exception(); }
struct LibraryWalk<Variant<Alternatives...>> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const Variant<Alternatives...>& variant, Walker& walker) {
    walker.structure(__builtin_addressof(variant), variant.index());
    const auto enter = [&](const auto* alternative) {
      if (alternative != nullptr) staging::walk_elements(reach, alternative, 1, Elements::Storage::separate, walker);
    };
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (enter(get_if<I>(__builtin_addressof(variant))), ...);
    }(std::index_sequence_for<Alternatives...>{});
  }
};

template <class Variant, std::size_t Index, class T>
Held<Variant> with_alternative(Held<T> value) {
  return Held<Variant>{parts, Referent<const std::in_place_index_t<Index>>{std::in_place_index<Index>},
                       std::move(value)};
}

}  // namespace graph::staging
