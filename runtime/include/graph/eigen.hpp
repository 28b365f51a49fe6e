// Tensors from and to Eigen's dense matrices and arrays. `graph.hpp` does not include this, and it needs Eigen 3.4.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "graph/detail/foreign.hpp"
#include "graph/detail/matrix.hpp"
#include "graph/error.hpp"

namespace graph {
namespace detail {

template <class Dense>
Tensor import_dense(const Dense& dense, Owner owner) {
  constexpr bool kIsVector = Dense::IsVectorAtCompileTime;
  const std::array<std::int64_t, 2> strides{kIsVector ? dense.innerStride() : dense.rowStride(), dense.colStride()};
  const Shape shape = kIsVector ? Shape{dense.size()} : Shape{dense.rows(), dense.cols()};
  return import_elements("from_eigen", {encoding_of<typename Dense::Scalar>(), shape, dense.data(), strides.data()},
                         owner);
}

}  // namespace detail

/// Takes over a matrix or an array. A vector's or a row-major matrix's elements are not copied.
template <class Plain>
  requires std::is_same_v<Plain, typename Plain::PlainObject>
Tensor from_eigen(Plain&& plain) {
  auto* const owned = new Plain(std::forward<Plain>(plain));
  return detail::import_dense(*owned, {owned, [](void* object) { delete static_cast<Plain*>(object); }});
}

/// A copy of any dense expression. What is a vector by its type gives one axis, and all else two.
template <class Derived>
Tensor from_eigen(const Eigen::DenseBase<Derived>& dense) {
  // An indexed view may claim direct access and not have it.
  if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0 && requires { dense.derived().data(); }) {
    return detail::import_dense(dense.derived(), {});
  } else {
    return from_eigen(typename Derived::PlainObject(dense));
  }
}

/// A copy of a tensor as a matrix or an array, converted to its type of coefficient. A tensor of fewer than two axes is
/// a column, unless the type is a row. Throws when the shape does not fit the type.
template <class Matrix>
  requires std::is_same_v<Matrix, typename Matrix::PlainObject> && detail::Storable<typename Matrix::Scalar>
Matrix to_eigen(const Tensor& x) {
  constexpr detail::MatrixType kType = detail::MatrixType::of<Matrix>();
  const detail::Array stored = detail::array_of("to_eigen", detail::in_storage_order(x, kType), kType.dtype).on_host();
  Matrix matrix;
  matrix.resize(stored.shape()[kType.is_row_major ? 0 : 1], stored.shape()[kType.is_row_major ? 1 : 0]);
  std::copy_n(stored.as<typename Matrix::Scalar>(), stored.size(), matrix.data());
  return matrix;
}

/// A read-only matrix that shares a tensor's elements and keeps them alive. It never sees later writes to the tensor.
template <class T>
class EigenView : public Eigen::Map<const Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> {
 public:
  explicit EigenView(detail::Array matrix)
      : EigenView::Map(matrix.as<T>(), matrix.shape()[0], matrix.shape()[1]), matrix_(std::move(matrix)) {}

 private:
  detail::Array matrix_;
};

/// A tensor of at most two axes as a matrix; one of fewer is a column. `T` is its dtype's type.
template <detail::Storable T>
EigenView<T> as_eigen(const Tensor& x) {
  const detail::Array array = detail::array_of("as_eigen", x, dtype_of<T>()).on_host();
  if (x.ndim() > 2) throw Error("as_eigen: the tensor has " + std::to_string(x.ndim()) + " axes, but a matrix has 2");
  return EigenView<T>(x.ndim() == 2 ? array : array.view({array.size(), 1}));
}

}  // namespace graph
