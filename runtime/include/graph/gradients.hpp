// Derivatives. They follow the path that a function takes, eagerly and in graphs, and they nest. `detail/trees.hpp`
// says what may stand for a tensor.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "graph/detail/trees.hpp"
#include "graph/tensor.hpp"
#include "graph/variable.hpp"
#include "graph/yielding.hpp"

namespace graph {

/// The same value, which gradients treat as a constant.
Tensor stop_gradient(const Tensor& x);

namespace detail {

/// One derivative in the making: its tensors are watched, the function runs, and then the derivative is taken.
class Differentiation {
 public:
  enum class Mode : std::uint8_t { reverse, forward };

  /// Errors name the user's `op`.
  explicit Differentiation(const char* op, Mode mode = Mode::reverse);
  Differentiation(const Differentiation&) = delete;
  Differentiation& operator=(const Differentiation&) = delete;
  ~Differentiation();

  /// In forward mode, before any tensor is watched.
  void set_tangents(const Leaves& arguments, const Leaves& tangents);
  void watch(Tensor& x);
  /// Has each read of the variable give `x`, which has just been watched.
  void stand_for(const Variable& variable, const Tensor& x);

  /// These two replace the watched tensors by their gradients.
  void take_gradients(const Tensor& loss, const Leaves& watched);
  void take_gradients(const Leaves& results, const Leaves& cotangents, const Leaves& watched);
  /// Replaces results by their tangents.
  void take_tangents(const Leaves& results);
  /// By the one watched tensor.
  Tensor jacobian(const Tensor& result);

 private:
  struct State;
  State* state_;
};

template <class Value>
Tensor loss_in(const Value& value) {
  if constexpr (std::is_class_v<Value> && std::is_convertible_v<const Value&, Tensor>) {
    return value;
  } else {
    static_assert(
        requires { std::tuple_size<Value>::value; },
        "the function must return its loss as a Tensor, alone or first in a tuple or pair");
    return loss_in(std::get<0>(value));
  }
}

/// The copies of a function's arguments that a derivative is taken by.
template <class Way, class... Given>
struct Watched {
  explicit Watched(const char* op, const Given&... given) : differentiation(op), arguments(as_tree(given)...) {
    watch(std::index_sequence_for<Given...>(), given...);
  }
  Watched(const Leaves& tangents, const Given&... given)
      : differentiation("jvp", Differentiation::Mode::forward), arguments(as_tree(given)...) {
    differentiation.set_tangents(arguments.leaves(), tangents);
    watch(std::index_sequence_for<Given...>(), given...);
  }

  template <class Function>
  auto call(Function& function) const {
    return ArgumentsFor<Way, Given...>(arguments).pass_to(function);
  }
  /// Gives the function's value, and leaves its gradients in `arguments`.
  template <class Function>
  auto differentiate(Function& function) {
    auto value = call(function);
    differentiation.take_gradients(loss_in(value.object), arguments.leaves());
    return value;
  }
  auto& first() { return std::get<0>(arguments.boxes); }

  Differentiation differentiation;
  ArgumentsFor<Way, Given...> arguments;

 private:
  template <std::size_t... I>
  void watch(std::index_sequence<I...> /*positions*/, const Given&... given) {
    [[maybe_unused]] const auto each = [&]<class T>(auto& copy, const T& original) {
      for (Tensor* leaf : leaves_of<Way>(copy).tensors) differentiation.watch(*leaf);
      if constexpr (std::is_same_v<T, Variable>) differentiation.stand_for(original, copy);
    };
    (each(std::get<I>(arguments.boxes).object, given), ...);
  }
};

/// These two give a pair of boxes.
template <class Way, class Function, class Argument, class Tangent>
auto value_and_tangent(Function& function, const Argument& x, const Tangent& tangent) {
  ArgumentsFor<Way, Tangent> direction(as_tree(tangent));
  Watched<Way, Argument> watched(direction.leaves(), x);
  const auto value = watched.call(function);
  auto derivative = value;
  watched.differentiation.take_tangents(leaves_of<Way>(derivative.object));
  return std::pair(value, derivative);
}

template <class Way, class Function, class Argument, class Cotangent>
auto value_and_cotangent(Function& function, const Argument& x, const Cotangent& cotangent) {
  ArgumentsFor<Way, Cotangent> weights(as_tree(cotangent));
  Watched<Way, Argument> watched("vjp", x);
  auto value = watched.call(function);
  watched.differentiation.take_gradients(leaves_of<Way>(value.object), weights.leaves(), watched.arguments.leaves());
  return std::pair(value, watched.first());
}

template <class Way, class Function, class Argument>
Tensor jacobian_of(Function& function, const Argument& x) {
  Watched<Way, Argument> watched("jacobian", x);
  return watched.differentiation.jacobian(watched.call(function).object);
}

template <class Way, class Function, class Argument>
Tensor hessian_of(Function& function, const Argument& x) {
  Watched<Way, Argument> outer("hessian", x);
  const auto gradient = [&]<class T>(const T& at) {
    Watched<Way, T> inner("hessian", at);
    inner.differentiate(function);
    return Tensor(inner.first().object);
  };
  if constexpr (std::is_same_v<Argument, Variable>) {
    return outer.differentiation.jacobian(gradient(x));
  } else {
    return outer.differentiation.jacobian(gradient(outer.first().object));
  }
}

/// A transform takes a tensor by an overload of its own, which yields to a program's function of that name.
template <class T>
concept NoTensor = !std::is_same_v<TensorOr<T>, Tensor> || std::is_same_v<T, Variable>;

template <class First, class Second>
auto unboxed(std::pair<First, Second> boxes) {
  return std::pair(std::move(boxes.first.object), std::move(boxes.second.object));
}

}  // namespace detail

/// A tuple of `function(arguments...)` and one gradient for each argument, in that argument's form. The function
/// returns a floating scalar, or a tuple or pair that starts with one.
template <class Function, class... Arguments>
auto value_and_grad(Function&& function, const Arguments&... arguments) {
  detail::Watched<detail::EagerWay, Arguments...> watched("grad", arguments...);
  auto value = watched.differentiate(function);
  const auto assembled = [&](auto&... gradients) {
    return std::tuple<decltype(value.object), detail::TensorOr<Arguments>...>(std::move(value.object),
                                                                              std::move(gradients.object)...);
  };
  return std::apply(assembled, watched.arguments.boxes);
}

template <class Function, class Argument>
detail::TensorOr<Argument> grad(Function&& function, const Argument& argument) {
  return std::get<1>(graph::value_and_grad(function, argument));
}

/// A pair of `function(x)` and its derivative in the direction of the tangent, which has the form of `x`.
template <class Function, detail::NoTensor Argument, class Tangent>
auto jvp(Function&& function, const Argument& x, const Tangent& tangent) {
  return detail::unboxed(detail::value_and_tangent<detail::EagerWay>(function, x, tangent));
}
template <class Function, class Tangent>
auto jvp(Function&& function, const TensorArgument& x, const Tangent& tangent) {
  return detail::unboxed(detail::value_and_tangent<detail::EagerWay>(function, x, tangent));
}

/// A pair of `function(x)` and the cotangent of `x`, given one in the form of that result.
template <class Function, detail::NoTensor Argument, class Cotangent>
auto vjp(Function&& function, const Argument& x, const Cotangent& cotangent) {
  return detail::unboxed(detail::value_and_cotangent<detail::EagerWay>(function, x, cotangent));
}
template <class Function, class Cotangent>
auto vjp(Function&& function, const TensorArgument& x, const Cotangent& cotangent) {
  return detail::unboxed(detail::value_and_cotangent<detail::EagerWay>(function, x, cotangent));
}

/// Its axes are those of `function(x)`, and then those of `x`.
template <class Function>
Tensor jacobian(Function&& function, const TensorArgument& x) {
  return detail::jacobian_of<detail::EagerWay>(function, x);
}
template <class Function, std::same_as<Variable> Argument>
Tensor jacobian(Function&& function, const Argument& x) {
  return detail::jacobian_of<detail::EagerWay>(function, x);
}

/// Of a function that gives a loss. It has the axes of `x` twice.
template <class Function>
Tensor hessian(Function&& function, const TensorArgument& x) {
  return detail::hessian_of<detail::EagerWay>(function, x);
}
template <class Function, std::same_as<Variable> Argument>
Tensor hessian(Function&& function, const Argument& x) {
  return detail::hessian_of<detail::EagerWay>(function, x);
}

}  // namespace graph
