// Ops on split tensors. Reading one with `read` is always right, but traces the rest of the user's block once for each
// case. So an op starts with `if (is_split(x)) return by_case(op, x);`, which repeats only that op.
#pragma once

#include <array>
#include <optional>
#include <tuple>
#include <type_traits>

#include "operands/operand.h"
#include "operands/recorder.h"
#include "operands/split.h"

namespace graph::ops {

using detail::Split;

inline detail::SplitRecorder& splits() { return detail::recorder->splits(); }

template <class... Tensors>
bool is_split(const Tensors&... tensors) {
  return detail::recorder != nullptr && (splits().may_be_split(tensors) || ...);
}

/// Calls `visit` with each combination of the tensors' cases, as `SplitRecorder::for_each_case` does.
template <class Visitor, class... Tensors>
void for_each_case(const Visitor& visit, const Tensors&... tensors) {
  const std::array<const Tensor*, sizeof...(Tensors)> all{&tensors...};
  splits().for_each_case(all, [&](std::span<const Tensor> cases) {
    [&]<std::size_t... I>(std::index_sequence<I...>) { visit(cases[I]...); }(std::index_sequence_for<Tensors...>{});
  });
}

/// The result of `function` for whichever cases of the tensors a run has.
Tensor map_cases(std::span<const Tensor* const> tensors,
                 const std::function<Tensor(std::span<const Tensor>)>& function);

template <class Function>
Tensor map_cases(const Tensor& x, const Function& function) {
  return map_cases(std::array{&x}, [&](std::span<const Tensor> cases) { return function(cases.front()); });
}

template <class T>
inline constexpr bool kIsTensor = std::is_base_of_v<Tensor, T>;
template <class T>
using Parameter = std::conditional_t<kIsTensor<T> || (std::is_class_v<T> && sizeof(T) >= sizeof(Shape)), const T&, T>;

/// `op(arguments...)`, for whichever cases of the tensors among them a run has.
template <class... Arguments>
[[gnu::cold, gnu::noinline]] Tensor by_case(std::type_identity_t<Tensor (*)(Parameter<Arguments>...)> op,
                                            const Arguments&... arguments) {
  std::vector<const Tensor*> tensors;
  const auto collect = [&]<class T>(const T& argument) {
    if constexpr (kIsTensor<T>) tensors.push_back(&argument);
  };
  (collect(arguments), ...);
  return map_cases(tensors, [&](std::span<const Tensor> cases) {
    auto next = cases.begin();
    const auto in_case = [&]<class T>(const T& argument) -> decltype(auto) {
      if constexpr (kIsTensor<T>) {
        return *next++;
      } else {
        return (argument);
      }
    };
    return std::apply(op, std::tuple<decltype(in_case(arguments))...>{in_case(arguments)...});
  });
}

/// A 0-d boolean: whether a run has that case.
Operand has_case(const Split& x, std::size_t position);
bool has_one_shape(const Split& x);

/// The tensor as one ordinary value of a dtype, on runs whose case is a scalar or has the shape. It adds no branch.
Operand unified(const Split& x, DType dtype, const Dims& shape);

/// `cast(read(x, op), dtype)`.
Operand read_as(const Tensor& x, const char* op, DType dtype);
/// Like `read`, for integers whose dtype and weakness do not matter.
Operand read_index(const Tensor& x, const char* op);

/// `property(read(x, op))`, which all cases may agree on.
template <class Property>
auto read_property(const Tensor& x, const char* op, const Property& property) {
  if (is_split(x)) {
    const Split split = splits().read(x);
    const auto agrees = [&](const Operand& each) { return property(each) == property(split.widest()); };
    if (std::ranges::all_of(split.cases, agrees)) return property(split.widest());
  }
  return property(read(x, op));
}

inline Dims read_shape(const Tensor& x, const char* op) {
  return read_property(x, op, [](const Operand& each) { return shape(each); });
}

/// How an elementwise op treats one pair of cases.
struct Promotion {
  DType operands;
  ElementType result;
};

/// An elementwise op without a branch, if all pairs of cases are computed in one dtype and give one dtype and shape.
/// `promotion` gives nothing for a pair that needs more than casts.
std::optional<Tensor> map_unified(
    const Tensor& a, const Tensor& b,
    const std::function<std::optional<Promotion>(const Operand&, const Operand&)>& promotion,
    const std::function<Operand(const Operand&, const Operand&)>& compute);

/// An op that promotes any number of parts to one dtype, in a graph that grows in step with their number. Parts whose
/// shapes do not fit the first's must make it throw.
Tensor map_promoted(std::span<const Tensor> parts, const std::function<Tensor(std::span<const Tensor>)>& op);

}  // namespace graph::ops
