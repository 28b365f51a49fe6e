// What `to_eigen` asks of a tensor. It names nothing of Eigen's, so twins can use it without that library.
#pragma once

#include <cstdint>

#include "graph/tensor.hpp"

namespace graph::detail {

struct MatrixType {
  static constexpr std::int64_t kDynamic = -1;

  template <class Matrix>
  static constexpr MatrixType of() {
    return {dtype_of<typename Matrix::Scalar>(), Matrix::RowsAtCompileTime, Matrix::ColsAtCompileTime,
            Matrix::IsRowMajor != 0};
  }

  constexpr bool is_fixed() const { return rows != kDynamic && columns != kDynamic; }
  constexpr bool is_vector() const { return rows == 1 || columns == 1; }

  DType dtype;
  std::int64_t rows, columns;
  bool is_row_major;
};

/// The tensor as such a matrix stores it: with two axes, which are swapped unless that is row-major. Throws when its
/// shape does not fit.
Tensor in_storage_order(const Tensor& x, const MatrixType& type);

}  // namespace graph::detail
