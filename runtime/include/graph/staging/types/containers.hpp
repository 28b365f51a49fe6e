// Lists, sets and the container adaptors while tracing.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "graph/staging/library.hpp"

namespace graph::staging {

/// The container in a `stack`, `queue` or `priority_queue`, which the standard gives to derived classes as `c`.
template <class Adaptor>
auto& adapted(Adaptor&& adaptor) {
  struct Opened : std::remove_cvref_t<Adaptor> {
    static auto member() { return &Opened::c; }
  };
  return adaptor.*Opened::member();
}

template <class T>
  requires requires(T& adaptor) {
    typename T::container_type;
    adaptor.pop();
  }
struct LibraryWalk<T> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const T& adaptor, Walker& walker) {
    staging::walk(reach, staging::adapted(adaptor), walker);
  }
};

template <class Sequence, class T>
T& push_front(Sequence& sequence, Held<T>&& value) {
  allow_change(Object::of(staging::intact(sequence)));
  const Transfer transfer({Object::of(value.object), Object::of(sequence)});
  sequence.push_front(std::move(value.object));
  transfer.arrive(Object::of(sequence));
  return sequence.front();
}

/// The other elements stay where they are, and so do their staged numbers.
template <class Sequence>
void pop_front(Sequence& sequence) {
  const Walk walk_first = [](const void* address, Walker& walker) {
    staging::walk(Reach<>{}, static_cast<const Sequence*>(address)->front(), walker);
  };
  discard_numbers({__builtin_addressof(staging::filled(sequence)), sizeof sequence, walk_first});
  sequence.pop_front();
}

/// `map.emplace(key, value)` and its like.
template <class Map, class T>
std::pair<typename Map::iterator, bool> insert_entry(Map& map, const typename Map::key_type& key, const Held<T>& value,
                                                     bool assigns = false) {
  if (!staging::intact(map).contains(key)) allow_change(Object::of(map));
  const auto inserted = map.try_emplace(key, value.object);
  if (inserted.second || assigns) staging::assign(inserted.first->second, value.object);
  return inserted;
}

/// `map.insert(entry)`.
template <class Map, class Entry>
std::pair<typename Map::iterator, bool> insert_entry(Map& map, const Entry& entry) {
  return staging::insert_entry(map, staging::synced(entry.first), Held<typename Map::mapped_type>(entry.second));
}

/// `Map{entries...}`.
template <class Map, class... Entries>
Held<Map> map_of(const Held<Entries>&... entries) {
  Held<Map> map;
  (staging::insert_entry(map.object, entries.object), ...);
  return map;
}

/// `set.count(key)` of an integer. A short set is compared with the key in the graph, which takes no trace for each
/// value. A loop's counter unrolls its loop instead, since what follows often indexes with it.
template <class Set, class Key>
Number<std::size_t> occurrences(const Set& set, const Number<Key>& key) {
  constexpr std::size_t kMostCompared = 1024;
  if (key.scalar().staged == nullptr || key.scalar().origin.kind == Origin::Kind::loop || set.size() > kMostCompared) {
    return set.count(staging::host(key));
  }
  Number<std::size_t> count = 0;
  for (const Key each : set) count = count + staging::cast<std::size_t>(key == Number<Key>(each));
  return count;
}

}  // namespace graph::staging
