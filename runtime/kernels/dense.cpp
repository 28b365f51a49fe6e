#include "kernels/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/LU>

namespace graph::kernels {
namespace {

// Eigen sees a row-major matrix as its column-major transpose. Keeping to one order halves what it instantiates.
template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
Eigen::Map<const Matrix<T>> transposed(const T* data, std::int64_t rows, std::int64_t columns) {
  return {data, columns, rows};
}

template <class T>
Eigen::Map<Matrix<T>> transposed(T* data, std::int64_t rows, std::int64_t columns) {
  return {data, columns, rows};
}

}  // namespace

template <class T>
bool Dense<T>::solve(const T* a, const T* b, T* out, std::int64_t n, std::int64_t k) {
  const Eigen::PartialPivLU<Matrix<T>> factors(transposed(a, n, n).transpose());
  if ((factors.matrixLU().diagonal().array() == T{0}).any()) return false;
  const Matrix<T> right = transposed(b, n, k).transpose();
  Matrix<T> solution(n, k);
  // For a matrix of right sides Eigen multiplies by the pivots' reciprocals, which may overflow. For a vector it
  // divides.
  if (factors.matrixLU().diagonal().cwiseInverse().allFinite()) {
    solution = factors.solve(right);
  } else {
    for (std::int64_t column = 0; column < k; ++column) solution.col(column) = factors.solve(right.col(column));
  }
  transposed(out, n, k) = solution.transpose();
  return true;
}

template <class T>
bool Dense<T>::cholesky(const T* a, T* out, std::int64_t n) {
  const Eigen::LLT<Matrix<T>> factors(transposed(a, n, n).transpose());
  if (factors.info() != Eigen::Success) return false;
  transposed(out, n, n) = factors.matrixU();
  return true;
}

template struct Dense<float>;
template struct Dense<double>;

}  // namespace graph::kernels
