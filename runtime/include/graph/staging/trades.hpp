// Two containers keep their values and exchange their memory, so that pointers to elements follow a move or a swap.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace graph::staging {

/// Not by `swap`, which may be the user's.
template <class T>
void swap_by_moves(T& a, T& b) {
  T kept(std::move(a));
  a = std::move(b);
  b = std::move(kept);
}

template <class T>
concept CheaplyMoved = std::is_nothrow_move_constructible_v<T> && std::is_nothrow_move_assignable_v<T>;

template <class T>
void trade_positions(void* container, void* other) {
  T &a = *static_cast<T*>(container), &b = *static_cast<T*>(other);
  // It has outgrown the other's buffer.
  if constexpr (requires { a.capacity(); }) {
    if (a.capacity() > b.capacity()) return;
  }
  T &shorter = a.size() < b.size() ? a : b, &longer = a.size() < b.size() ? b : a;
  auto rest = longer.begin();
  for (auto& element : shorter) staging::swap_by_moves(element, *rest++);
  for (auto moved = rest; moved != longer.end(); ++moved) shorter.push_back(std::move(*moved));
  longer.erase(rest, longer.end());
  a.swap(b);
}

template <class T>
void trade_displaced(void* container, void* other, const std::vector<std::ptrdiff_t>& sources) {
  T &a = *static_cast<T*>(container), &b = *static_cast<T*>(other);
  T kept;
  for (auto& element : b) kept.push_back(std::move(element));
  if constexpr (requires { a.splice(a.end(), b); }) {
    std::vector<typename T::iterator> nodes;
    for (auto node = b.begin(); node != b.end(); ++node) nodes.push_back(node);
    auto own = a.begin();
    for (const std::ptrdiff_t source : sources) {
      const auto replaced = own++;
      if (source < 0 || nodes[static_cast<std::size_t>(source)] == b.end()) continue;
      const auto node = std::exchange(nodes[static_cast<std::size_t>(source)], b.end());
      *node = std::move(*replaced);
      a.splice(a.erase(replaced), b, node);
    }
  } else {
    // What is left of a deque's elements has shifted as one.
    std::ptrdiff_t first = 0;
    while (sources[static_cast<std::size_t>(first)] < 0) ++first;
    b.erase(b.begin(), b.begin() + sources[static_cast<std::size_t>(first)]);
    for (std::ptrdiff_t i = first; i-- > 0;) b.push_front(std::move(a.begin()[i]));
    while (b.size() > a.size()) b.pop_back();
    for (auto i = static_cast<std::size_t>(first); i < a.size(); ++i) {
      i < b.size() ? void(b[i] = std::move(a[i])) : b.push_back(std::move(a[i]));
    }
    a.swap(b);
  }
  b.swap(kept);
}

template <class T>
void trade_nodes(void* container, void* other) {
  T &a = *static_cast<T*>(container), &b = *static_cast<T*>(other);
  for (auto next = a.begin(); next != a.end();) {
    const auto own = next++, same = b.find(own->first);
    if (same == b.end()) continue;
    staging::swap_by_moves(own->second, same->second);
    auto node = b.extract(same);
    b.insert(a.extract(own));
    a.insert(next, std::move(node));
  }
}

}  // namespace graph::staging
