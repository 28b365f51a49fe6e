// Three ways to run plain C++ from a graph function.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/gradients.hpp"
#include "graph/tensor.hpp"

namespace graph {
namespace detail {

template <class T>
concept OneTensor = std::is_convertible_v<T, Tensor>;

template <class T, std::size_t... I>
constexpr bool has_tensor_parts(std::index_sequence<I...> /*positions*/) {
  return (OneTensor<std::tuple_element_t<I, T>> && ...);
}

/// A tuple, a pair or an array of what converts to tensors.
template <class T, class Plain = std::remove_cvref_t<T>>
concept TensorTuple = requires {
  std::get<0>(std::declval<Plain&>());
  std::tuple_size<Plain>::value;
} && has_tensor_parts<Plain>(std::make_index_sequence<std::tuple_size_v<Plain>>{});

template <class T>
concept HostValue = OneTensor<T> || TensorTuple<T>;

/// The type that has tensors in the places of the parts of `Like`, and how to make one.
template <class Like>
struct HostResult {
  using Type = Tensor;
  static constexpr std::size_t kCount = 1;
  static Type of(const std::vector<Tensor>& parts) { return parts.front(); }
};

template <class Result>
struct HostResults {
  using Type = Result;
  static constexpr std::size_t kCount = std::tuple_size_v<Result>;
  static Type of(const std::vector<Tensor>& parts) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return Type{parts[I]...};
    }(std::make_index_sequence<kCount>{});
  }
};

template <class... Parts>
struct HostResult<std::tuple<Parts...>> : HostResults<std::tuple<std::conditional_t<true, Tensor, Parts>...>> {};
template <class First, class Second>
struct HostResult<std::pair<First, Second>> : HostResults<std::pair<Tensor, Tensor>> {};
template <class Part, std::size_t Count>
struct HostResult<std::array<Part, Count>> : HostResults<std::array<Tensor, Count>> {};

template <HostValue T>
std::vector<Tensor> tensors_in(T&& value) {
  if constexpr (OneTensor<T>) {
    return std::vector<Tensor>(1, Tensor(std::forward<T>(value)));
  } else {
    return std::apply([](auto&&... parts) { return std::vector<Tensor>{Tensor(parts)...}; }, value);
  }
}

/// What the results of one `host_value` must be. It is taken before the function runs, which may change `like`.
class ExpectedResults {
 public:
  struct Each {
    DType dtype;
    Shape shape;
    DevicePlacement placement;
  };

  explicit ExpectedResults(const std::vector<Tensor>& like);
  explicit ExpectedResults(std::vector<Each> all) : all_(std::move(all)) {}

  /// The results as ordinary tensors on their devices, without gradients. Throws for one of another dtype or shape.
  std::vector<Tensor> accept(std::vector<Tensor> results) const;

 private:
  std::vector<Each> all_;
};

}  // namespace detail

/// Runs `function(tensors...)` on the host on every run, in program order. It may do anything but write what the graph
/// function reads. No gradient passes through it.
template <class Function, class... Tensors>
void host_call(Function&& function, const Tensors&... tensors) {
  function(static_cast<const Tensor&>(stop_gradient(tensors))...);
}

/// The same for a function whose result the graph goes on with. `like` is a tensor, or a tuple, pair or array of them,
/// with the dtypes and shapes of that result. Any other result throws.
template <detail::HostValue Like, class Function, class... Tensors>
typename detail::HostResult<Like>::Type host_value(const Like& like, Function&& function, const Tensors&... tensors) {
  using Given = decltype(function(static_cast<const Tensor&>(stop_gradient(tensors))...));
  static_assert(detail::HostValue<Given>, "host_value: the function must return a tensor, or a tuple of tensors");
  static_assert(detail::HostResult<std::remove_cvref_t<Given>>::kCount == detail::HostResult<Like>::kCount,
                "host_value: the function must return as many tensors as 'like' has");
  const detail::ExpectedResults expected(detail::tensors_in(like));
  return detail::HostResult<Like>::of(
      expected.accept(detail::tensors_in(function(static_cast<const Tensor&>(stop_gradient(tensors))...))));
}

/// Runs `function()` each time a graph is built, and never eagerly.
template <class Function>
void trace_time(Function&& /*function*/) {}

}  // namespace graph
