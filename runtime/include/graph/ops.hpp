// The ops. Operands broadcast as in NumPy, and a negative axis counts from the end.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

#include "graph/tensor.hpp"

namespace graph {

// Making tensors. None of these gives a weak one.

namespace detail {

template <class T>
concept NumberOrTensor = std::is_arithmetic_v<T> || ComplexNumber<T> || std::is_base_of_v<Tensor, T>;

/// Throws unless the shape, in which one dimension may be -1, holds `count` elements.
Array array_for(DType dtype, const Shape& shape, std::size_t count);
Tensor tensor_of(Array array);
Tensor tensor_of(const std::vector<Tensor>& parts);

}  // namespace detail

/// Elements in row-major order.
template <class T>
  requires std::is_arithmetic_v<T>
Tensor tensor(const std::vector<T>& elements, const Shape& shape = {-1}) {
  detail::Array array = detail::array_for(dtype_of<T>(), shape, elements.size());
  auto* next = array.as_mutable<detail::Stored<T>>();
  for (const T element : elements) *next++ = static_cast<detail::Stored<T>>(element);
  return detail::tensor_of(std::move(array));
}
template <detail::ComplexNumber Z>
Tensor tensor(const std::vector<Z>& elements, const Shape& shape = {-1}) {
  using Part = detail::Stored<typename Z::value_type>;
  detail::Array array = detail::array_for(detail::dtype_of_complex<Z>(), shape, elements.size());
  auto* next = array.as_mutable<Part>();
  for (const Z& element : elements) {
    *next++ = static_cast<Part>(element.real());
    *next++ = static_cast<Part>(element.imag());
  }
  return detail::tensor_of(std::move(array));
}
template <class T>
  requires std::is_arithmetic_v<T>
Tensor tensor(std::initializer_list<T> elements, const Shape& shape) {
  return tensor(std::vector<T>(elements), shape);
}
/// Numbers of one type, or tensors, in up to three levels of braces.
template <detail::NumberOrTensor T>
Tensor tensor(std::initializer_list<T> elements) {
  if constexpr (std::is_arithmetic_v<T>) {
    return tensor(std::vector<T>(elements));
  } else {
    return detail::tensor_of(std::vector<Tensor>(elements.begin(), elements.end()));
  }
}
template <detail::NumberOrTensor T>
Tensor tensor(std::initializer_list<std::initializer_list<T>> rows) {
  std::vector<Tensor> parts;
  for (const auto& row : rows) parts.push_back(tensor(row));
  return detail::tensor_of(parts);
}
template <detail::NumberOrTensor T>
Tensor tensor(std::initializer_list<std::initializer_list<std::initializer_list<T>>> matrices) {
  std::vector<Tensor> parts;
  for (const auto& matrix : matrices) parts.push_back(tensor(matrix));
  return detail::tensor_of(parts);
}

Tensor zeros(const Shape& shape, DType dtype = f32);
Tensor ones(const Shape& shape, DType dtype = f32);
Tensor full(const Shape& shape, const Tensor& value);
Tensor full(const Shape& shape, const Tensor& value, DType dtype);
Tensor zeros_like(const Tensor& x);
Tensor ones_like(const Tensor& x);
/// 0, 1, ..., n - 1.
Tensor arange(HostInt n, DType dtype = i32);
/// `n` evenly spaced values, both ends included.
Tensor linspace(const Tensor& first, const Tensor& last, HostInt n, DType dtype = f32);
Tensor eye(HostInt n, DType dtype = f32);
/// Floats become integers by truncating and saturating, and NaN becomes 0.
Tensor astype(const Tensor& x, DType dtype);

// Operators, all elementwise. Integers behave as in C++, but overflow wraps and division by zero throws.

Tensor operator+(const Tensor& x);
Tensor operator-(const Tensor& x);
/// Of booleans, the logical not.
Tensor operator~(const Tensor& x);
Tensor operator+(const Tensor& a, const Tensor& b);
Tensor operator-(const Tensor& a, const Tensor& b);
Tensor operator*(const Tensor& a, const Tensor& b);
Tensor operator/(const Tensor& a, const Tensor& b);
Tensor operator%(const Tensor& a, const Tensor& b);
Tensor operator&(const Tensor& a, const Tensor& b);
Tensor operator|(const Tensor& a, const Tensor& b);
Tensor operator^(const Tensor& a, const Tensor& b);
Tensor operator<<(const Tensor& a, const Tensor& b);
Tensor operator>>(const Tensor& a, const Tensor& b);
Tensor operator==(const Tensor& a, const Tensor& b);
Tensor operator!=(const Tensor& a, const Tensor& b);
Tensor operator<(const Tensor& a, const Tensor& b);
Tensor operator<=(const Tensor& a, const Tensor& b);
Tensor operator>(const Tensor& a, const Tensor& b);
Tensor operator>=(const Tensor& a, const Tensor& b);

// Elementwise functions.

Tensor abs(const Tensor& x);
Tensor sign(const Tensor& x);
Tensor floor(const Tensor& x);
Tensor ceil(const Tensor& x);
/// Halves go away from zero.
Tensor round(const Tensor& x);
Tensor sqrt(const Tensor& x);
Tensor rsqrt(const Tensor& x);
Tensor square(const Tensor& x);
Tensor exp(const Tensor& x);
Tensor log(const Tensor& x);
Tensor log1p(const Tensor& x);
Tensor sin(const Tensor& x);
Tensor cos(const Tensor& x);
Tensor tanh(const Tensor& x);
Tensor erf(const Tensor& x);
Tensor sigmoid(const Tensor& x);
Tensor relu(const Tensor& x);
Tensor isnan(const Tensor& x);
Tensor isfinite(const Tensor& x);
Tensor pow(const Tensor& base, const Tensor& exponent);
/// NaN in either operand gives NaN.
Tensor maximum(const Tensor& a, const Tensor& b);
Tensor minimum(const Tensor& a, const Tensor& b);
Tensor clip(const Tensor& x, const Tensor& low, const Tensor& high);
Tensor where(const Tensor& condition, const Tensor& if_true, const Tensor& if_false);

// Reductions, over everything or over one axis.

/// `sum` and `prod` keep the dtype, but give `i64` for booleans.
Tensor sum(const Tensor& x);
Tensor sum(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor prod(const Tensor& x);
Tensor prod(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor mean(const Tensor& x);
Tensor mean(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor max(const Tensor& x);
Tensor max(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor min(const Tensor& x);
Tensor min(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor any(const Tensor& x);
Tensor any(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor all(const Tensor& x);
Tensor all(const Tensor& x, HostInt axis, bool keepdims = false);
/// The Euclidean norm.
Tensor norm(const Tensor& x);
Tensor norm(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor logsumexp(const Tensor& x);
Tensor logsumexp(const Tensor& x, HostInt axis, bool keepdims = false);
/// The first of ties, as `i64`. Without an axis, a position in row-major order.
Tensor argmax(const Tensor& x);
Tensor argmax(const Tensor& x, HostInt axis, bool keepdims = false);
Tensor argmin(const Tensor& x);
Tensor argmin(const Tensor& x, HostInt axis, bool keepdims = false);

// Along an axis.

Tensor softmax(const Tensor& x, HostInt axis = -1);
Tensor log_softmax(const Tensor& x, HostInt axis = -1);
Tensor cumsum(const Tensor& x, HostInt axis = -1);
Tensor flip(const Tensor& x, HostInt axis = -1);
/// Ascending and stable, with NaN last.
Tensor sort(const Tensor& x, HostInt axis = -1);
Tensor argsort(const Tensor& x, HostInt axis = -1);
/// The `k` largest values, descending, and their `i64` indices. Ties keep their order, and NaN is largest.
std::pair<Tensor, Tensor> top_k(const Tensor& x, HostInt k, HostInt axis = -1);

// Shapes.

/// One dimension may be -1, and takes what is left.
Tensor reshape(const Tensor& x, const Shape& shape);
/// Reverses the axes.
Tensor transpose(const Tensor& x);
Tensor transpose(const Tensor& x, const Shape& axes);
Tensor expand_dims(const Tensor& x, HostInt axis);
Tensor squeeze(const Tensor& x, HostInt axis);
Tensor broadcast_to(const Tensor& x, const Shape& shape);
Tensor concat(std::initializer_list<Tensor> parts, HostInt axis = 0);
Tensor concat(const std::vector<Tensor>& parts, HostInt axis = 0);
Tensor stack(std::initializer_list<Tensor> parts, HostInt axis = 0);
Tensor stack(const std::vector<Tensor>& parts, HostInt axis = 0);
/// Adds `width` zeros at both ends of every axis.
Tensor pad(const Tensor& x, HostInt width);
/// Python's `begin:end` on one axis: negative bounds count from the end, and all are clamped.
Tensor slice(const Tensor& x, HostInt axis, WindowBound begin, WindowBound end);

// Indexing by tensors. A negative index counts from the end, and one out of range throws.

Tensor narrow(const Tensor& x, HostInt axis, const Tensor& start, WindowBound length);
Tensor take(const Tensor& x, const Tensor& indices, HostInt axis = 0);
Tensor take_along_axis(const Tensor& x, const Tensor& indices, HostInt axis);
/// `x` with each update added where `take` would read it. Repeated indices add up.
Tensor scatter_add(const Tensor& x, const Tensor& indices, const Tensor& updates, HostInt axis = 0);
/// `eye(depth, dtype)[indices]`.
Tensor one_hot(const Tensor& indices, HostInt depth, DType dtype = f32);

// Linear algebra, with NumPy's rules for vectors and batches.

Tensor matmul(const Tensor& a, const Tensor& b);
Tensor dot(const Tensor& a, const Tensor& b);
Tensor outer(const Tensor& a, const Tensor& b);
/// A matrix's diagonal, or the matrix with a vector as its diagonal.
Tensor diag(const Tensor& x);
/// Zeroes what lies above (`tril`) or below (`triu`) the diagonal, which `offset` moves up.
Tensor tril(const Tensor& x, HostInt offset = 0);
Tensor triu(const Tensor& x, HostInt offset = 0);
/// The `x` for which `matmul(a, x)` is `b`. Throws for a singular matrix.
Tensor solve(const Tensor& a, const Tensor& b);
/// The lower factor, from the lower triangle. Throws unless the matrix is positive definite.
Tensor cholesky(const Tensor& a);

}  // namespace graph
