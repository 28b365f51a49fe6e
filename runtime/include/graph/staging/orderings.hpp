// The results of `<=>`. Each holds one small number, which may be staged.
#pragma once

#include <compare>

#include "graph/staging/held.hpp"
#include "graph/staging/number.hpp"

namespace graph::staging {

template <class Ordering>
const signed char& code_in(const Ordering& ordering) {
  static_assert(sizeof(Ordering) == 1);
  return reinterpret_cast<const signed char&>(ordering);
}

template <class Ordering>
  requires std::is_same_v<Ordering, std::strong_ordering> || std::is_same_v<Ordering, std::weak_ordering> ||
           std::is_same_v<Ordering, std::partial_ordering>
struct LibraryWalk<Ordering> {
  template <class Twins>
  static void walk(Reach<Twins> reach, const Ordering& ordering, Walker& walker) {
    staging::walk(reach, staging::code_in(ordering), walker);
  }
};

/// What `ordering <=> 0` says. All three are false for values without an order.
struct Signs {
  Number<bool> less, equal, greater;

  Signs reversed() const { return {greater, equal, less}; }
  Number<bool> less_or_equal() const { return less | equal; }
  Number<bool> greater_or_equal() const { return greater | equal; }
  Number<bool> not_equal() const { return !equal; }
  Number<bool> same_as(const Signs& other) const {
    return (less == other.less) & (equal == other.equal) & (greater == other.greater);
  }
};

template <class T>
Signs signs_of(const Number<T>& a, const Number<T>& b) {
  return {a < b, a == b, a > b};
}

template <class Ordering>
Signs signs_of(const Held<Ordering>& held) {
  const auto is = [code = staging::get(code_in(held.object))](Ordering known) {
    return code == Number<signed char>(code_in(known));
  };
  return {is(Ordering::less), is(Ordering::equivalent), is(Ordering::greater)};
}

template <class Ordering>
Held<Ordering> ordering_of(const Signs& signs) {
  const auto code_if = [](const Number<bool>& condition, std::partial_ordering known) {
    return staging::cast<int>(condition) * Number<int>(code_in(known));
  };
  using Any = std::partial_ordering;
  const Number<int> code = code_if(signs.less, Any::less) + code_if(signs.equal, Any::equivalent) +
                           code_if(signs.greater, Any::greater) +
                           code_if(!(signs.less | signs.equal | signs.greater), Any::unordered);
  Held<Ordering> made(Ordering::equivalent);
  made.registration.set_number(staging::cast<signed char>(code).scalar());
  return made;
}

}  // namespace graph::staging
