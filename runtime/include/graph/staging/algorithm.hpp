// Algorithms that call a lambda or assign elements. The host runs their loops, and the transpiler writes each trip.
#pragma once

#include <iterator>
#include <type_traits>

#include "graph/staging/algorithms/sorting.hpp"
#include "graph/staging/algorithms/subranges.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/held.hpp"
#include "graph/staging/library.hpp"

namespace graph::staging {

/// What a `const T&` parameter is bound to.
template <class T, class Source>
auto bound_to(const Source& source) {
  if constexpr (std::is_same_v<T, Source> || std::is_base_of_v<T, Source>) {
    return Referent<const T>{source};
  } else {
    return staging::hold<T>(source);
  }
}

/// For an algorithm that has no staged form, and so needs each answer on the host.
template <class Function>
auto on_host(Function function) {
  return [function](auto&&... arguments) mutable {
    (note_temporary(Object::of(arguments)), ...);
    return staging::host(function(arguments...));
  };
}

struct Order {
  Number<bool> less = false, equal = true;
  Number<bool> less_or_equal() const { return less | equal; }
};

/// Compares two pairs or tuples of numbers, first elements first.
template <class A, class B>
Order ordered(const A& a, const B& b) {
  Order order;
  const auto add = [&]<class X, class Y>(const X& x, const Y& y) {
    const auto first = cast<decltype(x + y)>(staging::get(x)), second = cast<decltype(x + y)>(staging::get(y));
    order = {order.less | (order.equal & (first < second)), order.equal & (first == second)};
  };
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (add(std::get<I>(a), std::get<I>(b)), ...);
  }(std::make_index_sequence<std::tuple_size_v<A>>{});
  return order;
}

template <class Iterator, class Function>
void for_each(Iterator first, Iterator last, Function function) {
  for (; first != last; ++first) function(*first);
}

/// Calls `function` with an element of each range, and returns the end of the last.
template <class Iterator, class Other, class Function>
Other zip(Iterator first, Iterator last, Other other, Function function) {
  for (; first != last; ++first, ++other) function(*first, *other);
  return other;
}

template <class Iterator, class Second, class Third, class Function>
Third zip(Iterator first, Iterator last, Second second, Third third, Function function) {
  for (; first != last; ++first, ++second, ++third) function(*first, *second, *third);
  return third;
}

template <class T, class Iterator, class Step>
Staged<T> accumulate(Iterator first, Iterator last, Held<T>&& total, Step step) {
  for (; first != last; ++first) step(total.object, *first);
  return staging::staged(total.object);
}

template <class Iterator, class T, class Assign>
void fill(Iterator first, Iterator last, const T& value, Assign assign) {
  // The library reads a number once, which shows when it is part of an element.
  const std::conditional_t<Numeric<T>, Held<T>, Referent<const T>> given{value};
  for (; first != last; ++first) assign(*first, given.object);
}

template <class Iterator, class Swap>
void reverse(Iterator first, Iterator last, Swap swap) {
  for (auto pairs = std::distance(first, last) / 2; pairs > 0; --pairs) swap(*first++, *--last);
}

template <class Iterator, class Function>
Number<bool> any_of(Iterator first, Iterator last, Function function) {
  Number<bool> found = false;
  for (; first != last; ++first) found = staging::or_(found, [&] { return function(*first); });
  return found;
}

template <class Iterator, class Function>
Number<bool> none_of(Iterator first, Iterator last, Function function) {
  return !staging::any_of(first, last, function);
}

template <class Iterator, class Function>
Number<bool> all_of(Iterator first, Iterator last, Function function) {
  return staging::none_of(first, last, [&](auto& element) { return !function(element); });
}

template <class Iterator, class Function>
Number<std::iter_difference_t<Iterator>> count_if(Iterator first, Iterator last, Function function) {
  Number<std::iter_difference_t<Iterator>> count = 0;
  for (; first != last; ++first) count = count + staging::cast<std::iter_difference_t<Iterator>>(function(*first));
  return count;
}

}  // namespace graph::staging
