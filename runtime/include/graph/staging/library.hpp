// Staged forms of library functions. `rewrite_rules/rules/library/staged_forms.cpp` says which call becomes which.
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

/// Evaluates a form's operands once, from left to right, for the lambda that stands for its body.
template <class... Types>
class BoundOperands {
 public:
  BoundOperands(Types&&... objects) : objects_(static_cast<Types&&>(objects)...) {}

  template <class Body>
  decltype(auto) pass_to(Body body) {
    return std::apply(body, objects_);
  }

 private:
  std::tuple<Types&&...> objects_;
};

template <class... Types>
BoundOperands(Types&&...) -> BoundOperands<Types...>;

// <algorithm> and <utility>, on numbers and on tensors of one element.

/// The order of what has no `<` of the user's.
struct Less {
  template <class T>
  Number<bool> operator()(const T& a, const T& b) const {
    if constexpr (Numeric<T>) {
      return staging::get(a) < staging::get(b);
    } else {
      return staging::truth(a < b);
    }
  }
};

template <class T>
const T& pick(const Number<bool>& second, const T& a, const T& b) {
  const void* const candidates[] = {__builtin_addressof(a), __builtin_addressof(b)};
  return staging::either<const T>(second.scalar(), candidates);
}

template <class T, class Order = Less>
const T& min(const T& a, const T& b, Order&& less = {}) {
  return staging::pick(less(b, a), a, b);
}

template <class T, class Order = Less>
const T& max(const T& a, const T& b, Order&& less = {}) {
  return staging::pick(less(a, b), a, b);
}

template <class T, class Order = Less>
const T& clamp(const T& x, const T& low, const T& high, Order&& less = {}) {
  return staging::min(staging::max(x, low, Order(less)), high, Order(less));
}

template <class T, std::size_t N, class Better>
Staged<T> best_of(const Held<T[N]>& list, const Better& better) {
  Slot<T> best;
  best.set(list.object[0]);
  for (std::size_t i = 1; i < N; ++i) best.set(better(staging::hold<T>(best.take()).object, list.object[i]));
  return best.take();
}

/// `std::min({...})`.
template <class T, std::size_t N, class Order = Less>
Staged<T> min_of(const Held<T[N]>& list, Order less = {}) {
  return staging::best_of(list, [&](const T& a, const T& b) -> const T& { return staging::min(a, b, less); });
}

template <class T, std::size_t N, class Order = Less>
Staged<T> max_of(const Held<T[N]>& list, Order less = {}) {
  return staging::best_of(list, [&](const T& a, const T& b) -> const T& { return staging::max(a, b, less); });
}

template <class T>
Staged<T> exchange(T& object, Held<T>&& value) {
  if constexpr (OwnsBuffers<T>) {
    Held<T> before = staging::moved(object);
    staging::replace(object, std::move(value));
    return Held<T>(moving, before.object);
  } else {
    const Held<T> before(object);
    staging::assign(object, value.object);
    return staging::staged(before.object);
  }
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
    if constexpr (!std::is_const_v<T>)
      staging::assign(target, staging::hold<T>(value).object);  // Only `std::ignore` is const.
  }

  std::tuple<Targets&...> targets;
};

template <class... Targets>
Tied<Targets...> tie(Targets&... targets) {
  return {{targets...}};
}

// Containers.

/// Ends this path of the graph with an `Error` that names the line.
[[noreturn]] void fail_with_error(const std::string& message);
[[noreturn]] void fail_out_of_range(std::int64_t index, std::size_t size);

/// `container[index]`. Tracing also visits code that a run would skip, where the index may be out of range.
template <class Container>
decltype(auto) element(Container&& container, std::int64_t index) {
  const std::size_t size = std::size(staging::intact(container));
  constexpr bool kEndsInNul = requires { container.c_str(); };
  if (index < 0 || static_cast<std::size_t>(index) >= size + (kEndsInNul ? 1 : 0)) fail_out_of_range(index, size);
  return container[static_cast<std::size_t>(index)];
}

template <class Container>
Container&& filled(Container&& container) {
  if (std::empty(staging::intact(container))) fail_out_of_range(0, 0);
  return std::forward<Container>(container);
}

[[noreturn]] void fail_null_pointer();

/// The address of the object itself, or of a stand-in that nothing moves.
const void* dereference(const void* pointer, ArrayElement element);
/// `pointer != nullptr`, which staged control may decide.
Number<bool> is_not_null(const void* pointer);

template <class T>
T& pointee(T* pointer) {
  if (pointer == nullptr) fail_null_pointer();
  if constexpr (std::is_object_v<T> && requires { sizeof(T); }) {
    using Plain = std::remove_cv_t<T>;
    void* target = const_cast<void*>(dereference(const_cast<Plain*>(pointer), element_if_walked<Plain>()));
    return *static_cast<T*>(target);
  } else {
    return *pointer;
  }
}

/// Before the host adds to a container whose elements stay where they are.
void allow_change(Object container);

/// `map[key]`.
template <class Map>
auto& entry(Map& map, const typename Map::key_type& key) {
  if (!staging::intact(map).contains(key)) allow_change(Object::of(map));
  return map[key];
}

/// Runs `change`, which drops elements at the end of a container or moves them all, and keeps the numbers staged.
void change_end(Object container, Callback<void> change);

template <class Sequence, class T>
T& push_back(Sequence& sequence, Held<T>&& value) {
  allow_change(Object::of(staging::intact(sequence)));
  const Transfer transfer({Object::of(sequence), Object::of(value.object)});
  sequence.push_back(std::move(value.object));
  transfer.arrive(Object::of(sequence));
  return sequence.back();
}

template <class Sequence>
void pop_back(Sequence& sequence) {
  staging::filled(sequence);
  staging::change_end(Object::of(sequence), [&] { sequence.pop_back(); });
}

template <class Sequence>
void clear(Sequence& sequence) {
  discard_numbers(Object::of(sequence));
  sequence.clear();
}

template <class T>
void reserve(std::vector<T>& vector, std::size_t count) {
  if (count > vector.capacity()) staging::change_end(Object::of(vector), [&] { vector.reserve(count); });
}

template <class T, std::size_t N>
void fill(std::array<T, N>& array, const Held<T>& value) {
  for (T& each : array) staging::assign(each, value.object);
}

/// `std::vector<T>(count, value)`.
template <class T>
Held<std::vector<T>> repeated(std::size_t count, const Held<T>& value) {
  Held<std::vector<T>> vector(std::vector<T>(count, value.object));
  for (T& each : vector.object) staging::assign(each, value.object);
  return vector;
}

/// `std::vector<T>(count)`, where making an element may run the user's code.
template <class Make, class T = decltype(std::declval<Make>()().object)>
Held<std::vector<T>> generated(std::size_t count, const Make& make) {
  if (count == 0) return {};
  Held<std::vector<T>> vector = staging::repeated(count, make());
  for (std::size_t i = 1; i < count; ++i) staging::assign(vector.object[i], make().object);
  return vector;
}

// GraphLift's own functions that take numbers.

/// The type that a stream's `<<` takes a number or an unscoped enum as.
template <class T>
struct Overload {
  T operator()(T) const;
};
template <class... Types>
struct Overloads : Overload<Types>... {
  using Overload<Types>::operator()...;
};
template <class T>
using PrintedAs =
    std::invoke_result_t<Overloads<bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                                   unsigned long, long long, unsigned long long, float, double>,
                         T>;

/// No dtype is that narrow, and the bases that show bits show only sixteen.
struct PrintedShort {
  Number<short> value;

  friend std::ostream& operator<<(std::ostream& out, const PrintedShort& number) {
    const std::ios_base::fmtflags base = out.flags() & std::ios_base::basefield;
    const bool shows_bits = base == std::ios_base::hex || base == std::ios_base::oct;
    return out << (shows_bits ? staging::tensor(staging::cast<unsigned short>(number.value))
                              : staging::tensor(number.value));
  }
};

template <class T>
void add_number(detail::Printer& printer, const Number<T>& number) {
  if constexpr (std::is_same_v<T, short>) {
    printer.add(PrintedShort{number});
  } else if constexpr (std::is_same_v<T, unsigned short>) {
    printer.add(staging::tensor(staging::cast<unsigned>(number)));
  } else if constexpr (sizeof(T) == 1 && !std::is_same_v<T, bool>) {
    printer.add_character(staging::tensor(number));
  } else {
    printer.add(staging::tensor(number));
  }
}

template <class T>
void add_to_line(detail::Printer& printer, const T& argument) {
  if constexpr (Numeric<T>) {
    staging::add_to_line(printer, staging::get(argument));
  } else if constexpr (kIsInstance<T, Number>) {
    using Plain = typename T::value_type;
    if constexpr (std::is_convertible_v<Plain, int>) {
      if (argument.scalar().staged != nullptr) {
        return staging::add_number(printer, staging::cast<PrintedAs<Plain>>(argument));
      }
    }
    printer.add(staging::host(argument));
  } else if constexpr (std::is_same_v<T, Shape>) {
    printer.add(staging::synced(argument));
  } else {
    printer.add(argument);
  }
}

template <class... Arguments>
void print(const Arguments&... arguments) {
  detail::Printer printer;
  (staging::add_to_line(printer, arguments), ...);
  printer.finish();
}

}  // namespace graph::staging
