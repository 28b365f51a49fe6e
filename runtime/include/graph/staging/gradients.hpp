// `value_and_grad` and `grad` of a twin, whose result may hold staged numbers beside the loss.
#pragma once

#include <tuple>

#include "graph/gradients.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/held.hpp"

namespace graph::staging {

template <class Result, class Function, class... Arguments>
Held<Result> value_and_grad(Function function, const Arguments&... arguments) {
  detail::Watched<Arguments...> watched(staging::wholly_read(arguments)...);
  const auto value = staging::hold<std::tuple_element_t<0, Result>>(watched.call(function));
  const auto assembled = [&]<class... Gradients>(const Gradients&... gradients) {
    return Held<Result>{parts, value, staging::hold<Gradients>(gradients)...};
  };
  return std::apply(assembled, watched.gradients(detail::loss_in(value.object)));
}

template <class Result, class Function, class Argument>
Staged<Result> grad(Function function, const Argument& argument) {
  detail::Watched<Argument> watched(staging::wholly_read(argument));
  const auto value = watched.call(function);
  if constexpr (kIsInstance<std::remove_const_t<decltype(value)>, Held>) {
    return staging::staged(std::get<0>(watched.gradients(detail::loss_in(value.object))));
  } else {
    return staging::staged(std::get<0>(watched.gradients(detail::loss_in(value))));
  }
}

}  // namespace graph::staging
