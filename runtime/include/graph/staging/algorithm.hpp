// Algorithms that call a lambda or assign elements. The host runs their loops, and each function gives a staged value.
#pragma once

#include <iterator>
#include <type_traits>
#include <vector>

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
    return hold<T>(source);
  }
}

/// For an algorithm that has no staged form, and so needs each answer on the host.
template <class Function>
auto on_host(Function function) {
  return [function](auto&&... arguments) mutable { return host(function(arguments...)); };
}

/// For a `std::function` whose result is a `Result`.
template <class Result, class Function>
auto returning(Function function) {
  return [function](auto&... arguments) mutable -> Staged<Result> {
    if constexpr (std::is_void_v<Result> || std::is_reference_v<Result>) {
      return static_cast<Result>(function(arguments...));
    } else {
      return staged(hold<Result>(function(arguments...)).object);
    }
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
    const auto first = cast<decltype(x + y)>(get(x)), second = cast<decltype(x + y)>(get(y));
    order = {order.less | (order.equal & (first < second)), order.equal & (first == second)};
  };
  [&]<std::size_t... I>(std::index_sequence<I...>) {
    (add(std::get<I>(a), std::get<I>(b)), ...);
  }(std::make_index_sequence<std::tuple_size_v<A>>{});
  return order;
}

struct Plus {
  template <class A, class B>
  Number<decltype(A{} + B{})> operator()(const A& a, const B& b) const {
    return cast<decltype(A{} + B{})>(get(a)) + cast<decltype(A{} + B{})>(get(b));
  }
};

template <class Iterator, class Function>
void for_each(Iterator first, Iterator last, Function function) {
  for (; first != last; ++first) function(*first);
}

template <class T, class Iterator, class Function>
Staged<T> accumulate(Iterator first, Iterator last, const Held<T>& initial, Function function) {
  Held<T> total(initial);
  for (; first != last; ++first) assign(total.object, hold<T>(function(total.object, *first)).object);
  return staged(total.object);
}

template <class Iterator, class Output, class Function>
void transform(Iterator first, Iterator last, Output output, Function function) {
  for (; first != last; ++first, ++output) assign(*output, hold<std::iter_value_t<Output>>(function(*first)).object);
}

template <class Iterator, class Other, class Output, class Function>
void transform(Iterator first, Iterator last, Other other, Output output, Function function) {
  staging::transform(first, last, output, [&](auto& element) -> decltype(auto) { return function(element, *other++); });
}

template <class Iterator, class T>
void fill(Iterator first, Iterator last, const Held<T>& value) {
  for (; first != last; ++first) assign(*first, value.object);
}

template <class Iterator, class Output>
void copy(Iterator first, Iterator last, Output output) {
  staging::transform(first, last, output, [](auto& element) -> auto& { return element; });
}

template <class Iterator>
void reverse(Iterator first, Iterator last) {
  for (auto pairs = std::distance(first, last) / 2; pairs > 0; --pairs) staging::swap(*first++, *--last);
}

/// `transform` into a `back_inserter`.
template <class Iterator, class T, class Function>
void append_transformed(Iterator first, Iterator last, std::vector<T>& output, Function function) {
  for (; first != last; ++first) push_back(output, hold<T>(function(*first)));
}

template <class T>
Number<bool> holds(const T& result) {
  return get(hold<bool>(result).object);
}

template <class Iterator, class Function>
Number<bool> any_of(Iterator first, Iterator last, Function function) {
  Number<bool> found = false;
  for (; first != last; ++first) found = or_(found, [&] { return holds(function(*first)); });
  return found;
}

template <class Iterator, class Function>
Number<bool> none_of(Iterator first, Iterator last, Function function) {
  return !staging::any_of(first, last, function);
}

template <class Iterator, class Function>
Number<bool> all_of(Iterator first, Iterator last, Function function) {
  return staging::none_of(first, last, [&](auto& element) { return !holds(function(element)); });
}

template <class Iterator, class Function>
Number<std::iter_difference_t<Iterator>> count_if(Iterator first, Iterator last, Function function) {
  Number<std::iter_difference_t<Iterator>> count = 0;
  for (; first != last; ++first) count = count + cast<std::iter_difference_t<Iterator>>(holds(function(*first)));
  return count;
}

}  // namespace graph::staging
