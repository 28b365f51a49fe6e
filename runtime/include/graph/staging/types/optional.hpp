// `std::optional` while tracing. Whether it has a value may be staged, and it then stays engaged; see `Optional`.
#pragma once

#include <optional>
#include <utility>

#include "graph/staging/control.hpp"

namespace graph::staging {

/// `*optional`. Tracing also visits code that a run would skip, where it may be empty.
template <class Holder>
decltype(auto) value_in(Holder&& optional) {
  const Scalar flag = staging::engaged(optional).scalar();
  if (flag.staged == nullptr && flag.bits == 0) throw std::bad_optional_access();
  return *std::forward<Holder>(optional);
}

/// `optional.value()`.
template <class Holder>
decltype(auto) checked_value(Holder&& optional) {
  const Number<bool> has_value = staging::engaged(optional);
  const auto fail = []() -> bool { staging::throw_(std::bad_optional_access()); };
  if (has_value.scalar().staged != nullptr && if_(!has_value, fail)) end_path();
  return staging::value_in(std::forward<Holder>(optional));
}

}  // namespace graph::staging
