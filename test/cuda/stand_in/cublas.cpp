// Batched products of column-major matrices.
#include <cublas_v2.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cuda/stand_in/device.h"
#include "cuda/stand_in/graphs.h"
#include "cuda/stand_in/memory.h"

struct cublasContext {
  CUstream stream = nullptr;
  bool has_workspace = false;
};

namespace stand_in {
namespace {

template <class T>
struct Matrices {
  T& at(std::int64_t matrix, std::int64_t row, std::int64_t column) const {
    return first[matrix * stride + (is_transposed ? row * leading + column : column * leading + row)];
  }

  /// Returns the address after the last element.
  const T* require_fit(std::int64_t batch, std::int64_t rows, std::int64_t columns) const {
    require(leading >= (is_transposed ? columns : rows), "a leading dimension is too small");
    const T* end = &at(batch - 1, rows - 1, columns - 1) + 1;
    require_on_device(first, static_cast<std::size_t>(end - first) * sizeof(T));
    return end;
  }

  T* first;
  std::int64_t leading, stride;
  bool is_transposed;
};

cublasStatus_t status_of(const std::function<void()>& body) {
  return call(body) == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

template <class T>
cublasStatus_t multiply(cublasHandle_t handle, std::int64_t batch, std::int64_t m, std::int64_t n, std::int64_t k,
                        Matrices<const T> a, Matrices<const T> b, Matrices<T> c, T alpha, T beta) {
  const auto work = [=] {
    std::vector<double> sums(static_cast<std::size_t>(m));
    for (std::int64_t line = 0; line < batch * n; ++line) {
      const std::int64_t matrix = line / n, column = line % n;
      std::ranges::fill(sums, 0);
      for (std::int64_t inner = 0; inner < k; ++inner) {
        const double factor = b.at(matrix, inner, column);
        for (std::int64_t row = 0; row < m; ++row) sums[row] += a.at(matrix, row, inner) * factor;
      }
      for (std::int64_t row = 0; row < m; ++row) c.at(matrix, row, column) = static_cast<T>(sums[row]);
    }
  };
  return status_of([&] {
    require(alpha == 1 && beta == 0 && std::min({batch, m, n, k}) > 0, "the stand-in has only plain products");
    const T *a_end = a.require_fit(batch, m, k), *b_end = b.require_fit(batch, k, n),
            *c_end = c.require_fit(batch, m, n);
    require((a_end <= c.first || c_end <= a.first) && (b_end <= c.first || c_end <= b.first),
            "a product overwrites a factor");
    require(handle->stream != nullptr, "a product on the default stream");
    if (handle->stream->capture == nullptr) {
      ++controls().launches;
      return enqueue(work);
    }
    if (!handle->has_workspace) capture(handle->stream, CU_GRAPH_NODE_TYPE_MEM_ALLOC, {});
    capture(handle->stream, CU_GRAPH_NODE_TYPE_KERNEL, work);
  });
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return status_of([&] { *handle = new cublasContext; });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return status_of([&] { *handle = {stream, false}; });
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  return status_of([&] {
    require(reinterpret_cast<std::uintptr_t>(workspace) % 256 == 0, "a misaligned workspace");
    require_on_device(workspace, bytes);
    handle->has_workspace = true;
  });
}

cublasStatus_t cublasSgemmStridedBatched_64(cublasHandle_t handle, cublasOperation_t a_form, cublasOperation_t b_form,
                                            std::int64_t m, std::int64_t n, std::int64_t k, const float* alpha,
                                            const float* a, std::int64_t a_leading, long long a_stride, const float* b,
                                            std::int64_t b_leading, long long b_stride, const float* beta, float* c,
                                            std::int64_t c_leading, long long c_stride, std::int64_t batch) {
  return multiply<float>(handle, batch, m, n, k, {a, a_leading, a_stride, a_form == CUBLAS_OP_T},
                         {b, b_leading, b_stride, b_form == CUBLAS_OP_T}, {c, c_leading, c_stride, false}, *alpha,
                         *beta);
}

cublasStatus_t cublasDgemmStridedBatched_64(cublasHandle_t handle, cublasOperation_t a_form, cublasOperation_t b_form,
                                            std::int64_t m, std::int64_t n, std::int64_t k, const double* alpha,
                                            const double* a, std::int64_t a_leading, long long a_stride,
                                            const double* b, std::int64_t b_leading, long long b_stride,
                                            const double* beta, double* c, std::int64_t c_leading, long long c_stride,
                                            std::int64_t batch) {
  return multiply<double>(handle, batch, m, n, k, {a, a_leading, a_stride, a_form == CUBLAS_OP_T},
                          {b, b_leading, b_stride, b_form == CUBLAS_OP_T}, {c, c_leading, c_stride, false}, *alpha,
                          *beta);
}
