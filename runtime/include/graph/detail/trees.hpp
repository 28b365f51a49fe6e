// A *tree* is a tensor, or a container, tuple or struct of trees. Its *leaves* are those tensors.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/detail/members.hpp"
#include "graph/list.hpp"
#include "graph/tensor.hpp"

namespace graph::detail {

/// A number, a variable or a part of a tensor is read as a tensor.
template <class T>
using TensorOr = std::conditional_t<std::is_convertible_v<const T&, Tensor>, Tensor, T>;

template <class T>
decltype(auto) as_tree(const T& value) {
  if constexpr (std::is_same_v<TensorOr<T>, T>) {
    return value;
  } else {
    return TensorOr<T>(value);
  }
}

struct Leaves {
  std::vector<Tensor*> tensors;
  std::string structure;  ///< Such as `(Tensor, {w: Tensor}, none)`.
  /// Its leaf is its storage, with room to spare. That is right only for what a gradient is taken by.
  bool has_list = false;

  void add(TensorList& list);
  std::vector<Tensor> values() const;
  void assign(const std::vector<Tensor>& values) const;
  /// Throws unless the other, which `role` names, has this structure.
  void require_structure(const char* op, const char* role, const std::string& other) const;
};

/// The leaves of a tree that is gone.
struct LeafValues {
  std::vector<Tensor> tensors;
  std::string structure;
};

/// How the transforms copy trees and read their structure in eager code. Twins have another `Way`.
struct EagerWay {
  template <class T>
  struct Box {
    explicit Box(T value) : object(std::move(value)) {}
    T object;
  };

  template <class T>
  static auto boxed(T&& value) {
    using Tree = TensorOr<std::remove_cvref_t<T>>;
    return Box<Tree>(Tree(std::forward<T>(value)));
  }
  template <class Optional>
  static bool has_value(const Optional& optional) {
    return optional.has_value();
  }
  /// For a copy that nothing keeps track of.
  template <class T>
  static const T& plain(const T& tree) {
    return tree;  // NOLINT(bugprone-return-const-ref-from-parameter): used within its expression.
  }
};

template <class Key>
std::string text_of_key(const Key& key) {
  if constexpr (std::is_convertible_v<const Key&, std::string_view>) {
    return std::string(std::string_view(key));
  } else if constexpr (std::is_enum_v<Key>) {
    return std::to_string(static_cast<long long>(key));
  } else if constexpr (std::is_arithmetic_v<Key>) {
    return std::to_string(key);
  } else {
    return std::apply([](const auto&... parts) { return (std::string() + ... + (text_of_key(parts) + ' ')); }, key);
  }
}

template <class Way, class T>
void add_leaves(T& tree, Leaves& leaves) {
  const auto add_part = [&](auto& part) {
    if (!leaves.structure.ends_with('(')) leaves.structure += ", ";
    add_leaves<Way>(part, leaves);
  };
  const auto add_parts = [&](auto&... parts) {
    leaves.structure += '(';
    (add_part(parts), ...);
    leaves.structure += ')';
  };
  if constexpr (std::is_base_of_v<Tensor, T> && !std::is_const_v<T>) {
    leaves.tensors.push_back(&tree);
    leaves.structure += "Tensor";
  } else if constexpr (std::is_same_v<T, TensorList>) {
    leaves.add(tree);
  } else if constexpr (requires { tree.tensors(); }) {
    std::apply(add_parts, tree.tensors());
  } else if constexpr (requires { typename T::mapped_type; }) {
    static_assert(requires { typename T::key_compare; }, "a map in a tree needs an order: use std::map");
    leaves.structure += '{';
    for (auto& entry : tree) {
      leaves.structure += (leaves.structure.ends_with('{') ? "" : ", ") + text_of_key(entry.first) + ": ";
      add_leaves<Way>(entry.second, leaves);
    }
    leaves.structure += '}';
  } else if constexpr (requires { tree.has_value(), *tree; }) {
    Way::has_value(tree) ? add_leaves<Way>(*tree, leaves) : void(leaves.structure += "none");
  } else if constexpr (requires { &*tree.begin(); }) {
    leaves.structure += '(';
    for (auto& element : tree) add_part(element);
    leaves.structure += ')';
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply(add_parts, tree);
  } else if constexpr (std::is_aggregate_v<T> && std::is_class_v<T> && !std::is_const_v<T>) {
    with_members(tree, add_parts);
  } else {
    static_assert(sizeof(T) == 0,
                  "a tree is a Tensor, or a vector, array, pair, tuple, map, optional or aggregate struct of trees; "
                  "give any other class a member tensors() that returns a std::tie");
  }
}

template <class Way, class T>
Leaves leaves_of(T& tree) {
  Leaves leaves;
  add_leaves<Way>(tree, leaves);
  return leaves;
}

template <class Way, class T>
LeafValues leaf_values_of(T& tree) {
  const Leaves leaves = leaves_of<Way>(tree);
  return {leaves.values(), leaves.structure};
}

/// Copies of a function's arguments, which it may change.
template <class Way, class... Trees>
struct Arguments {
  explicit Arguments(const Trees&... trees) : boxes(trees...) {}

  /// One argument has its own structure, and several that of a tuple.
  Leaves leaves() {
    return std::apply(
        [](auto&... each) {
          if constexpr (sizeof...(Trees) == 1) {
            return leaves_of<Way>(each.object...);
          } else {
            auto all = std::tie(each.object...);
            return leaves_of<Way>(all);
          }
        },
        boxes);
  }

  /// `function(first..., arguments...)`, in a box.
  template <class Function, class... First>
  auto pass_to(Function& function, First&... first) {
    return std::apply([&](auto&... each) { return Way::boxed(function(first..., each.object...)); }, boxes);
  }

  std::tuple<typename Way::template Box<Trees>...> boxes;
};

template <class Way, class... Given>
using ArgumentsFor = Arguments<Way, TensorOr<Given>...>;

}  // namespace graph::detail
