// Factorisations of single row-major matrices of `float` or `double`. Only these use Eigen.
#pragma once

#include <cstdint>

namespace graph::kernels {

template <class T>
struct Dense {
  /// Solves `a[n, n] out[n, k] = b[n, k]`. Returns false when a pivot is zero.
  static bool solve(const T* a, const T* b, T* out, std::int64_t n, std::int64_t k);
  /// Factors by the lower triangle. Returns false when the matrix is not positive definite.
  static bool cholesky(const T* a, T* out, std::int64_t n);
};

extern template struct Dense<float>;
extern template struct Dense<double>;

}  // namespace graph::kernels
