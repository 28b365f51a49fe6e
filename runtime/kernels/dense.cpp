#include "kernels/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <Eigen/LU>

#include "core/block_allocator.h"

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

/// A column-major copy. Eigen's own matrices would call `malloc` on every use.
template <class T>
struct Copy {
  Copy(const T* data, std::int64_t rows, std::int64_t columns)
      : room(static_cast<std::size_t>(rows * columns)), matrix(room.data(), rows, columns) {
    matrix = transposed(data, rows, columns).transpose();
  }

  detail::BlockVector<T> room;
  Eigen::Map<Matrix<T>> matrix;
};

template <class Factors, class Sides>
void substitute(const Factors& factors, Sides&& sides) {
  factors.template triangularView<Eigen::UnitLower>().solveInPlace(sides);
  factors.template triangularView<Eigen::Upper>().solveInPlace(sides);
}

}  // namespace

template <class T>
bool Dense<T>::solve(const T* a, const T* b, T* out, std::int64_t n, std::int64_t k) {
  Copy<T> factors(a, n, n), sides(b, n, k);
  detail::BlockVector<int> pivots(static_cast<std::size_t>(n));
  int exchanges = 0;
  // `PartialPivLU` allocates its pivots even when it works in place.
  Eigen::internal::partial_lu_impl<T, Eigen::ColMajor, int>::blocked_lu(n, n, factors.room.data(), n, pivots.data(),
                                                                        exchanges);
  if ((factors.matrix.diagonal().array() == T{0}).any()) return false;
  for (std::int64_t row = 0; row < n; ++row) sides.matrix.row(row).swap(sides.matrix.row(pivots[row]));
  // For a matrix of right sides Eigen multiplies by the pivots' reciprocals, which may overflow. For a vector it
  // divides.
  if (factors.matrix.diagonal().cwiseInverse().allFinite()) {
    substitute(factors.matrix, sides.matrix);
  } else {
    for (std::int64_t column = 0; column < k; ++column) substitute(factors.matrix, sides.matrix.col(column));
  }
  transposed(out, n, k) = sides.matrix.transpose();
  return true;
}

template <class T>
bool Dense<T>::cholesky(const T* a, T* out, std::int64_t n) {
  Copy<T> lower(a, n, n);
  const Eigen::LLT<Eigen::Ref<Matrix<T>>> factors(lower.matrix);
  if (factors.info() != Eigen::Success) return false;
  transposed(out, n, n) = factors.matrixU();
  return true;
}

template struct Dense<float>;
template struct Dense<double>;

}  // namespace graph::kernels
