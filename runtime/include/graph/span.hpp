// Tensors from and to `std::span`.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include "graph/detail/foreign.hpp"

namespace graph {

/// A copy of the elements, in row-major order.
template <detail::Encodable T, std::size_t kExtent>
Tensor from_span(std::span<T, kExtent> elements, const Shape& shape = {-1}) {
  return detail::import_elements("from_span",
                                 {detail::encoding_of<std::remove_cv_t<T>>(),
                                  detail::shape_holding("from_span", shape, elements.size()), elements.data()});
}

/// The tensor's own elements, in row-major order, until `x` is written, moved or destroyed. `T` is its dtype's type.
template <detail::Storable T>
std::span<const T> as_span(const Tensor& x) {
  const detail::Array& array = detail::array_of("as_span", x, dtype_of<T>());
  return {array.as<T>(), static_cast<std::size_t>(array.size())};
}
/// The span would outlive the tensor. Name the tensor, or use `to_vector`.
template <class T>
void as_span(const Tensor&& x) = delete;

}  // namespace graph
