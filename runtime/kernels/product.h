#pragma once

#include <cstdint>

namespace graph::kernels {

/// `out[m, n] = a[m, k] b[k, n]`, of row-major `float` or `double`, on all threads. No size is zero.
template <class T>
void multiply_matrices(const T* a, const T* b, T* out, std::int64_t m, std::int64_t k, std::int64_t n);

}  // namespace graph::kernels
