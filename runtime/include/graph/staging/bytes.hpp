// What treats objects as bytes: `memcpy` and its kin, and the members of a union that overlay others.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "graph/staging/algorithms/ranges.hpp"

namespace graph::staging {

/// Stands in for an integer whose bytes are those of narrower integers, or of one that differs in its sign.
const void* overlay(const void* address, NumberType type, NumberType unit);

template <class Unit, class T>
T& overlaid(T& member) {
  return *staging::as_pointer<T>(
      overlay(__builtin_addressof(member), number_type<std::remove_const_t<T>>(), number_type<Unit>()));
}

/// The innermost elements that fill these bytes.
template <class T>
auto elements_in(const Placed<T*>& first, const Length& bytes) {
  using Each = std::remove_all_extents_t<T>;
  fail_if(bytes % Length(sizeof(Each)) != Length(0),
          [] { fail_with_error("these bytes end inside an element; give a multiple of its size"); });
  return algorithms::Run<Each*>(staging::as_pointer<Each>(first.position),
                                cast<std::ptrdiff_t>(bytes / Length(sizeof(Each))));
}

/// `memset`.
template <class T>
void set_bytes(const Placed<T*>& first, const Number<int>& byte, const Length& bytes) {
  using Each = std::remove_all_extents_t<T>;
  const auto range = staging::elements_in(first, bytes);
  const auto value = [&] {
    if constexpr (std::is_integral_v<Each>) {
      return Held<Each>(cast<Each>(cast<std::uint64_t>(cast<unsigned char>(byte)) * (~std::uint64_t{0} / 0xff)));
    } else {
      std::array<unsigned char, sizeof(Each)> pattern{};
      pattern.fill(static_cast<unsigned char>(staging::host(byte)));
      return Held<Each>(__builtin_bit_cast(Each, pattern));
    }
  }();
  algorithms::for_indices(0, range.size(), [&](const Offset& i) { range.set(i, value); });
}

/// `memcpy`.
template <class T, class Source>
void copy_bytes(const Placed<T*>& to, const Placed<Source*>& from, const Length& bytes) {
  const auto target = staging::elements_in(to, bytes);
  const auto source = staging::elements_in(from, bytes);
  algorithms::for_indices(0, target.size(), [&](const Offset& i) { target.set(i, source.copy(i)); });
}

/// Whether `to` lies after `from` in one array.
Number<bool> lies_after(const void* to, const void* from, ArrayElement element);

/// `memmove`.
template <class T, class Source>
void move_bytes(const Placed<T*>& to, const Placed<Source*>& from, const Length& bytes) {
  const auto target = staging::elements_in(to, bytes);
  const auto source = staging::elements_in(from, bytes);
  const Number<bool> goes_back = lies_after(to.position, from.position, array_element<std::remove_all_extents_t<T>>());
  algorithms::for_indices(0, target.size(), [&](const Offset& i) {
    const Offset at = goes_back.scalar().staged != nullptr ? branchless(goes_back, target.size() - 1 - i, i)
                      : staging::host(goes_back)           ? target.size() - 1 - i
                                                           : i;
    target.set(at, source.copy(at));
  });
}

}  // namespace graph::staging
