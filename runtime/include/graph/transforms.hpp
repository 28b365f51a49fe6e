// Running a function for many items or for each tensor of a tree, and saying how its gradient is found.
#pragma once

#include <cstddef>
#include <new>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/detail/trees.hpp"
#include "graph/gradients.hpp"

namespace graph {
namespace detail {

/// The function of a `vmap`, on leaves.
class ItemFunction {
 public:
  virtual LeafValues run(const std::vector<Tensor>& rows) = 0;

 protected:
  ~ItemFunction() = default;
};
std::vector<Tensor> map_items(const std::vector<Tensor>& arguments, ItemFunction& function);

/// The `backward` of a `custom_gradient`, on leaves.
class BackwardFunction {
 public:
  virtual ~BackwardFunction() = default;
  virtual LeafValues run(const std::vector<Tensor>& arguments, const std::vector<Tensor>& results,
                         const std::vector<Tensor>& cotangents) = 0;
};
/// Has the results depend on the arguments by `backward` alone, which it takes over.
void attach_gradient(const Leaves& results, const Leaves& arguments, BackwardFunction* backward);

/// What is computed while it lives is computed again for a gradient.
class Checkpoint {
 public:
  Checkpoint();
  Checkpoint(const Checkpoint&) = delete;
  Checkpoint& operator=(const Checkpoint&) = delete;
  ~Checkpoint();

  void finish(const Leaves& results);

 private:
  struct State;
  State* state_;
};

template <class Way, class Function, class... Trees>
class Items final : public ItemFunction {
 public:
  using Box = decltype(std::declval<Arguments<Way, Trees...>&>().pass_to(std::declval<Function&>()));
  using Result = decltype(Box::object);

  Items(Function& function, const Trees&... trees) : function_(function), arguments_(trees...) {}
  Items(const Items&) = delete;
  Items& operator=(const Items&) = delete;
  ~Items() {
    if (has_model_) model_.~Result();
  }

  Box stacked() {
    const std::vector<Tensor> results = map_items(arguments_.leaves().values(), *this);
    Box all(model_);
    leaves_of<Way>(all.object).assign(results);
    return all;
  }

 private:
  LeafValues run(const std::vector<Tensor>& rows) override {
    Arguments<Way, Trees...> item(arguments_);
    item.leaves().assign(rows);
    Box result = item.pass_to(function_);
    LeafValues found = leaf_values_of<Way>(result.object);
    if (has_model_) return found;
    for (Tensor* leaf : leaves_of<Way>(result.object).tensors) *leaf = Tensor();
    new (__builtin_addressof(model_)) Result(Way::plain(result.object));
    has_model_ = true;
    return found;
  }

  Function& function_;
  Arguments<Way, Trees...> arguments_;
  /// The first item's result, without its tensors.
  union {
    Result model_;
  };
  bool has_model_ = false;
};

template <class Way, class Function, class... Given>
auto mapped_items(Function& function, const Given&... given) {
  return Items<Way, Function, TensorOr<Given>...>(function, as_tree(given)...).stacked();
}

template <class Way, class Function, class First, class... Others>
auto mapped_tensors(Function& function, const First& first, const Others&... others) {
  typename Way::template Box<TensorOr<First>> result(as_tree(first));
  const Leaves leaves = leaves_of<Way>(result.object);
  const auto values_of = [&]<class T>(const T& other) {
    typename Way::template Box<TensorOr<T>> copy(as_tree(other));
    LeafValues found = leaf_values_of<Way>(copy.object);
    leaves.require_structure("map_tensors", "another tree", found.structure);
    return std::move(found.tensors);
  };
  const auto map = [&](auto... values) {
    for (std::size_t i = 0; i < leaves.tensors.size(); ++i)
      *leaves.tensors[i] = Way::boxed(function(values[i]...)).object;
  };
  map(leaves.values(), values_of(others)...);
  return result;
}

template <class Way, class Backward, class Box, class Given>
class CustomBackward final : public BackwardFunction {
 public:
  CustomBackward(const Backward& backward, const Box& result, const Given& arguments)
      : backward_(backward), result_(result), arguments_(arguments) {}

 private:
  LeafValues run(const std::vector<Tensor>& arguments, const std::vector<Tensor>& results,
                 const std::vector<Tensor>& cotangents) override {
    Given given(arguments_);
    Box result(result_), cotangent(result_);
    given.leaves().assign(arguments);
    leaves_of<Way>(result.object).assign(results);
    leaves_of<Way>(cotangent.object).assign(cotangents);
    auto gradients = given.pass_to(backward_, cotangent.object, result.object);
    return leaf_values_of<Way>(gradients.object);
  }

  Backward backward_;
  Box result_;
  Given arguments_;
};

template <class Way, class Function, class Backward, class... Given>
auto with_custom_gradient(Function& function, const Backward& backward, const Given&... given) {
  using Copies = ArgumentsFor<Way, Given...>;
  Copies arguments(as_tree(given)...), constants(arguments);
  for (Tensor* leaf : constants.leaves().tensors) *leaf = stop_gradient(*leaf);
  auto result = constants.pass_to(function);
  const Leaves results = leaves_of<Way>(result.object), inputs = arguments.leaves();
  attach_gradient(
      results, inputs,
      new CustomBackward<Way, std::decay_t<Backward>, decltype(result), Copies>(backward, result, arguments));
  return result;
}

template <class Way, class Function, class... Given>
auto with_checkpoint(Function& function, const Given&... given) {
  ArgumentsFor<Way, Given...> arguments(as_tree(given)...);
  Checkpoint checkpoint;
  auto result = arguments.pass_to(function);
  checkpoint.finish(leaves_of<Way>(result.object));
  return result;
}

}  // namespace detail

/// What a loop would give that calls the function on row `i` of each argument, and stacks the results.
template <class Function, detail::NoTensor First, class... Others>
auto vmap(Function&& function, const First& first, const Others&... others) {
  return detail::mapped_items<detail::EagerWay>(function, first, others...).object;
}
template <class Function, class... Others>
auto vmap(Function&& function, const TensorArgument& first, const Others&... others) {
  return detail::mapped_items<detail::EagerWay>(function, first, others...).object;
}

/// The first tree, with the function of the tensors that all the trees have at each place.
template <class Function, class First, class... Others>
detail::TensorOr<First> map_tensors(Function&& function, const First& first, const Others&... others) {
  return detail::mapped_tensors<detail::EagerWay>(function, first, others...).object;
}

/// `function(arguments...)`, whose gradients are `backward(cotangent, result, arguments...)`: one tree for one
/// argument, and else a tuple. `backward` is copied, and may run after its scope has ended.
template <class Function, class Backward, class... Arguments>
auto custom_gradient(Function&& function, Backward&& backward, const Arguments&... arguments) {
  return detail::with_custom_gradient<detail::EagerWay>(function, backward, arguments...).object;
}

/// `function(arguments...)`, whose inner values a gradient computes again and does not store.
template <class Function, detail::NoTensor First, class... Others>
  requires std::invocable<Function&, detail::TensorOr<First>&, detail::TensorOr<Others>&...>
auto checkpoint(Function&& function, const First& first, const Others&... others) {
  return detail::with_checkpoint<detail::EagerWay>(function, first, others...).object;
}
template <class Function, class... Others>
  requires std::invocable<Function&, Tensor&, detail::TensorOr<Others>&...>
auto checkpoint(Function&& function, const TensorArgument& first, const Others&... others) {
  return detail::with_checkpoint<detail::EagerWay>(function, first, others...).object;
}
template <std::invocable Function>
auto checkpoint(Function&& function) {
  return detail::with_checkpoint<detail::EagerWay>(function).object;
}

}  // namespace graph
