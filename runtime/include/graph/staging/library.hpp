// Staged forms of library functions. `rewrite_rules/rules/staged_forms.cpp` says which call becomes which.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <tuple>
#include <type_traits>
#include <vector>

#include "graph/ops.hpp"
#include "graph/print.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/held.hpp"

namespace graph::staging {

// <algorithm> and <utility>, on numbers and on tensors of one element.

template <class T>
Number<bool> less(const T& a, const T& b) {
  if constexpr (Numeric<T>) {
    return get(a) < get(b);
  } else {
    return truth(a < b);
  }
}

template <class T>
const T& pick(const Number<bool>& second, const T& a, const T& b) {
  const void* const candidates[] = {&a, &b};
  return either<const T>(second.scalar(), candidates);
}

template <class T>
const T& min(const T& a, const T& b) {
  return pick(less(b, a), a, b);
}

template <class T>
const T& max(const T& a, const T& b) {
  return pick(less(a, b), a, b);
}

template <class T>
const T& clamp(const T& x, const T& low, const T& high) {
  return min(max(x, low), high);
}

/// `std::min({...})` and `std::max({...})`.
template <class T, std::size_t N>
Staged<T> extreme(const T& (*better)(const T&, const T&), const Held<T[N]>& list) {
  Slot<T> best;
  best.set(list.object[0]);
  for (std::size_t i = 1; i < N; ++i) best.set(better(hold<T>(best.take()).object, list.object[i]));
  return best.take();
}

template <class T>
Staged<T> exchange(T& object, const Held<T>& value) {
  Slot<T> before;
  before.set(object);
  assign(object, value.object);
  return before.take();
}

template <class T>
void swap(T& a, T& b) {  // NOLINT(performance-noexcept-swap): tracing can fail.
  const Held<T> first(a);
  assign(a, b);
  assign(b, first.object);
}

/// `std::tie(targets...) = source`.
template <class... Targets>
struct Tied {
  template <class Source>
  void operator=(const Held<Source>& source) const {  // NOLINT(misc-unconventional-assign-operator): a statement.
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      (set(std::get<I>(targets), std::get<I>(source.object)), ...);
    }(std::index_sequence_for<Targets...>{});
  }

  template <class T, class Value>
  static void set(T& target, const Value& value) {
    if constexpr (!std::is_const_v<T>) assign(target, hold<T>(value).object);  // Only `std::ignore` is const.
  }

  std::tuple<Targets&...> targets;
};

template <class... Targets>
Tied<Targets...> tie(Targets&... targets) {
  return {{targets...}};
}

// Containers.

[[noreturn]] void fail_out_of_range(std::int64_t index, std::size_t size);

/// `container[index]`. Tracing also visits code that a run would skip, where the index may be out of range.
template <class Container>
decltype(auto) element(Container&& container, std::int64_t index) {
  const std::size_t size = std::size(container);
  if (index < 0 || static_cast<std::size_t>(index) >= size) fail_out_of_range(index, size);
  return container[static_cast<std::size_t>(index)];
}

template <class Container>
Container&& filled(Container&& container) {
  if (std::empty(container)) fail_out_of_range(0, 0);
  return std::forward<Container>(container);
}

[[noreturn]] void fail_null_pointer();

template <class T>
T& pointee(T* pointer) {
  if (pointer == nullptr) fail_null_pointer();
  return *pointer;
}

/// Before the host adds to a container whose elements stay where they are.
void allow_change(Object container);

/// `map[key]`.
template <class Map>
auto& entry(Map& map, const typename Map::key_type& key) {
  if (!map.contains(key)) allow_change(Object::of(map));
  return map[key];
}

/// Runs `change`, which adds `added` to the end of a container or drops elements there, and keeps the numbers staged.
void change_end(Object container, Callback<void> change, std::initializer_list<Object> added);

template <class T>
T& push_back(std::vector<T>& vector, const Held<T>& value) {
  change_end(Object::of(vector), [&] { vector.push_back(value.object); }, {Object::of(value.object)});
  return vector.back();
}

template <class T>
void pop_back(std::vector<T>& vector) {
  change_end(Object::of(vector), [&] { filled(vector).pop_back(); }, {});
}

template <class T>
void clear(std::vector<T>& vector) {
  change_end(Object::of(vector), [&] { vector.clear(); }, {});
}

/// Whether the container is a local, and the host alone decides that this point is reached.
bool is_free_to_change(Object container);

/// What `std::move` hands over. It is a copy, since a move could not be taken back, and a container is emptied if it
/// may be.
template <class T>
Held<std::remove_const_t<T>> moved(T& source) {
  Held<std::remove_const_t<T>> copy(source);
  if constexpr (requires { source.clear(), typename T::allocator_type(); }) {
    if (is_free_to_change(Object::of(source))) change_end(Object::of(source), [&] { source.clear(); }, {});
  }
  return copy;
}

template <class T, std::size_t N>
void fill(std::array<T, N>& array, const Held<T>& value) {
  for (T& each : array) assign(each, value.object);
}

/// `std::vector<T>(count, value)`.
template <class T>
Held<std::vector<T>> repeated(std::size_t count, const Held<T>& value) {
  Held<std::vector<T>> vector(std::vector<T>(count, value.object));
  for (T& each : vector.object) assign(each, value.object);
  return vector;
}

/// `std::vector<T>(count)`, where making an element may run the user's code.
template <class Make, class T = decltype(std::declval<Make>()().object)>
Held<std::vector<T>> generated(std::size_t count, const Make& make) {
  if (count == 0) return {};
  Held<std::vector<T>> vector = repeated(count, make());
  for (std::size_t i = 1; i < count; ++i) assign(vector.object[i], make().object);
  return vector;
}

// GraphLift's own functions that take numbers.

template <class T>
void add_to_line(detail::Printer& printer, const T& argument) {
  if constexpr (Numeric<T>) {
    add_to_line(printer, get(argument));
  } else if constexpr (kIsInstance<T, Number>) {
    using Plain = typename T::value_type;
    if (argument.scalar().staged == nullptr) {
      printer.add(host(argument));
    } else if constexpr (std::is_enum_v<Plain> && !std::is_convertible_v<Plain, int>) {
      printer.add(host(argument));
    } else if constexpr (sizeof(Plain) == 1 && !std::is_same_v<Plain, bool>) {
      printer.add_character(tensor(argument));
    } else {
      printer.add(tensor(argument));
    }
  } else if constexpr (std::is_same_v<T, Shape>) {
    printer.add(synced(argument));
  } else {
    printer.add(argument);
  }
}

template <class... Arguments>
void print(const Arguments&... arguments) {
  detail::Printer printer;
  (add_to_line(printer, arguments), ...);
  printer.finish();
}

/// `graph::tensor(vector, shape)`.
template <class T>
Tensor tensor_of(const std::vector<T>& numbers, const Shape& shape = {-1}) {
  bool known = true;
  for (const T& number : numbers) known = known && get(number).scalar().staged == nullptr;
  if (known) return graph::tensor(synced(numbers), shape);
  std::vector<Tensor> scalars;
  scalars.reserve(numbers.size());
  for (const T& number : numbers) scalars.push_back(tensor(get(number)));
  return reshape(astype(stack(scalars), dtype_of<T>()), shape);
}

}  // namespace graph::staging
