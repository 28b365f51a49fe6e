// Reverse-mode gradients. They follow the path that a function takes, eagerly and in graphs, and they nest.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "graph/tensor.hpp"

namespace graph {

/// The same value, which gradients treat as a constant.
Tensor stop_gradient(const Tensor& x);

namespace detail {

/// One gradient in the making: its tensors are watched, the function runs, and then each tensor's gradient is taken.
class Differentiation {
 public:
  Differentiation();
  Differentiation(const Differentiation&) = delete;
  Differentiation& operator=(const Differentiation&) = delete;
  ~Differentiation();

  void watch(Tensor& x);
  void run_backward(const Tensor& loss);
  /// In the order of watching.
  Tensor next_gradient();

 private:
  struct State;
  State* state_;
};

template <class T>
using TensorOr = std::conditional_t<std::is_convertible_v<const T&, Tensor>, Tensor, T>;

template <class T, class Visitor>
void for_each_tensor(T& x, const Visitor& visit) {
  if constexpr (std::is_same_v<T, Tensor>) {
    visit(x);
  } else if constexpr (requires { &*x.begin(); }) {
    for (auto& element : x) for_each_tensor(element, visit);
  } else {
    static_assert(
        requires { std::tuple_size<T>::value; },
        "a gradient is taken by a Tensor, or by a vector, array, pair or tuple of them");
    std::apply([&](auto&... parts) { (for_each_tensor(parts, visit), ...); }, x);
  }
}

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

/// The copies of a function's arguments that a gradient is taken by.
template <class... Arguments>
class Watched {
 public:
  using Tuple = std::tuple<TensorOr<Arguments>...>;

  explicit Watched(const Arguments&... arguments) : arguments_(TensorOr<Arguments>(arguments)...) {
    for_each_tensor(arguments_, [&](Tensor& x) { differentiation_.watch(x); });
  }

  /// The function may change the copies that it gets.
  template <class Function>
  auto call(Function& function) const {
    Tuple given = arguments_;
    using Value = std::remove_cvref_t<decltype(std::apply(function, given))>;
    return TensorOr<Value>(std::apply(function, given));
  }

  Tuple& gradients(const Tensor& loss) {
    differentiation_.run_backward(loss);
    for_each_tensor(arguments_, [&](Tensor& x) { x = differentiation_.next_gradient(); });
    return arguments_;
  }

 private:
  Differentiation differentiation_;
  Tuple arguments_;
};

}  // namespace detail

/// A tuple of `function(arguments...)` and one gradient for each argument, in that argument's form. The function
/// returns a floating scalar, or a tuple or pair that starts with one.
template <class Function, class... Arguments>
auto value_and_grad(Function&& function, const Arguments&... arguments) {
  detail::Watched<Arguments...> watched(arguments...);
  auto value = watched.call(function);
  auto& gradients = watched.gradients(detail::loss_in(value));
  return std::tuple_cat(std::tuple<decltype(value)>(std::move(value)), std::move(gradients));
}

template <class Function, class Argument>
detail::TensorOr<Argument> grad(Function&& function, const Argument& argument) {
  return std::get<1>(value_and_grad(function, argument));
}

}  // namespace graph
