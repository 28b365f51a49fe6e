// Sums of products over chosen axes. `graph/yielding.hpp` explains the form of these declarations.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/yielding.hpp"

namespace graph {

/// Einstein's notation, as in NumPy: `einsum("ij,jk->ik", a, b)`.
template <class = void>
Tensor einsum(std::string_view equation, const std::vector<Tensor>& operands);

template <class... Further>
  requires(std::is_convertible_v<const Further&, Tensor> && ...)
Tensor einsum(std::string_view equation, const TensorArgument& first, const Further&... further) {
  return graph::einsum<>(equation, std::vector<Tensor>{first, further...});
}

/// Sums over the last `axes` axes of `a` and the first of `b`, or over the two lists of axes, in pairs.
template <class = void>
Tensor tensordot(const TensorArgument& a, const TensorArgument& b, HostInt axes = 2);
template <class = void>
Tensor tensordot(const TensorArgument& a, const TensorArgument& b, const std::pair<Shape, Shape>& axes);

/// The dot products of the vectors along an axis. The other axes broadcast, and `a` is conjugated.
template <class = void>
Tensor vecdot(const TensorArgument& a, const TensorArgument& b, HostInt axis = -1);

/// Swaps the last two axes.
template <class = void>
Tensor matrix_transpose(const TensorArgument& x);

}  // namespace graph
