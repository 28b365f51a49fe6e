// The transforms of a twin, whose trees and results may hold staged numbers beside their tensors.
#pragma once

#include <tuple>

#include "graph/gradients.hpp"
#include "graph/staging/frame.hpp"
#include "graph/staging/held.hpp"
#include "graph/transforms.hpp"

namespace graph::staging {

/// As `detail::EagerWay`.
struct StagedWay {
  template <class T>
  using Box = Held<T>;

  template <class T>
  static auto boxed(const T& value) {
    if constexpr (kIsInstance<T, Held>) {
      return StagedWay::boxed(value.object);
    } else if constexpr (kIsInstance<T, Number> || Numeric<T>) {
      return staging::hold<Tensor>(value);
    } else {
      return Held<detail::TensorOr<T>>(detail::as_tree(value));
    }
  }
  template <class Optional>
  static bool has_value(const Optional& optional) {
    return staging::host(staging::engaged(optional));
  }
  template <class T>
  static const T& plain(const T& tree) {
    return staging::synced(tree);
  }
};

template <class Result, class Function, class... Arguments>
Held<Result> value_and_grad(Function function, const Arguments&... arguments) {
  detail::Watched<StagedWay, Arguments...> watched("grad", arguments...);
  const auto value = watched.differentiate(function);
  return std::apply([&](const auto&... gradients) { return Held<Result>{parts, value, gradients...}; },
                    watched.arguments.boxes);
}

template <class Result, class Function, class Argument>
Staged<Result> grad(Function function, const Argument& argument) {
  detail::Watched<StagedWay, Argument> watched("grad", argument);
  watched.differentiate(function);
  return staging::staged(watched.first().object);
}

template <class Result, class Function, class Argument, class Tangent>
Held<Result> jvp(Function function, const Argument& x, const Tangent& tangent) {
  const auto both = detail::value_and_tangent<StagedWay>(function, x, tangent);
  return Held<Result>{parts, both.first, both.second};
}

template <class Result, class Function, class Argument, class Cotangent>
Held<Result> vjp(Function function, const Argument& x, const Cotangent& cotangent) {
  const auto both = detail::value_and_cotangent<StagedWay>(function, x, cotangent);
  return Held<Result>{parts, both.first, both.second};
}

template <class Result, class Function, class Argument>
Tensor jacobian(Function function, const Argument& x) {
  return detail::jacobian_of<StagedWay>(function, x);
}

template <class Result, class Function, class Argument>
Tensor hessian(Function function, const Argument& x) {
  return detail::hessian_of<StagedWay>(function, x);
}

template <class Result, class Function, class... Arguments>
Staged<Result> vmap(Function function, const Arguments&... arguments) {
  return staging::staged(detail::mapped_items<StagedWay>(function, arguments...).object);
}

template <class Result, class Function, class... Trees>
Staged<Result> map_tensors(Function function, const Trees&... trees) {
  return staging::staged(detail::mapped_tensors<StagedWay>(function, trees...).object);
}

template <class Result, class Function, class Backward, class... Arguments>
Staged<Result> custom_gradient(Function function, Backward backward, const Arguments&... arguments) {
  return staging::staged(detail::with_custom_gradient<StagedWay>(function, backward, arguments...).object);
}

template <class Result, class Function, class... Arguments>
Staged<Result> checkpoint(Function function, const Arguments&... arguments) {
  return staging::staged(detail::with_checkpoint<StagedWay>(function, arguments...).object);
}

}  // namespace graph::staging
