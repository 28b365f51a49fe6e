// Batched products of column-major matrices.
#include <cublas_v2.h>

#include <algorithm>
#include <bit>
#include <cmath>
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

std::size_t size_of(cudaDataType type) { return type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2; }

double from_half(std::uint16_t bits) {
  const int exponent = bits >> 10U & 31U, fraction = bits & 1023U;
  const double special = fraction == 0 ? INFINITY : NAN;
  const double size =
      exponent == 31 ? special : std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  return bits >> 15U != 0 ? -size : size;
}

struct Matrices {
  /// With a table, this reads the device's memory.
  const char* start(std::int64_t matrix) const {
    return table != nullptr ? static_cast<const char*>(table[matrix])
                            : static_cast<const char*>(first) + matrix * stride * size_of(type);
  }
  std::int64_t offset(std::int64_t row, std::int64_t column) const {
    return is_transposed ? row * leading + column : column * leading + row;
  }

  /// Its elements, column by column.
  std::vector<double> read(std::int64_t matrix, std::int64_t rows, std::int64_t columns) const {
    const void* data = start(matrix);
    const auto* halves = static_cast<const std::uint16_t*>(data);
    std::vector<double> all;
    for (std::int64_t i = 0; i < rows * columns; ++i) {
      const std::int64_t at = offset(i % rows, i / rows);
      all.push_back(type == CUDA_R_64F   ? static_cast<const double*>(data)[at]
                    : type == CUDA_R_32F ? static_cast<const float*>(data)[at]
                    : type == CUDA_R_16F ? from_half(halves[at])
                                         : std::bit_cast<float>(std::uint32_t{halves[at]} << 16U));
    }
    return all;
  }

  /// Returns the address after the last element.
  const char* require_fit(std::int64_t matrix, std::int64_t rows, std::int64_t columns) const {
    require(leading >= (is_transposed ? columns : rows), "a leading dimension is too small");
    const std::size_t bytes = (offset(rows - 1, columns - 1) + 1) * size_of(type);
    require_on_device(start(matrix), bytes);
    return start(matrix) + bytes;
  }

  const void* first;
  const void* const* table;
  cudaDataType type;
  std::int64_t leading, stride;
  bool is_transposed;
};

struct Product {
  void run() const {
    for (const Matrices& each : {a, b, c}) {
      if (each.table != nullptr) require_on_device(static_cast<const void*>(each.table), batch * sizeof(void*));
    }
    for (std::int64_t matrix = 0; controls().instead_of_work == nullptr && matrix < batch; ++matrix) {
      const char *a_end = a.require_fit(matrix, m, k), *b_end = b.require_fit(matrix, k, n),
                 *c_end = c.require_fit(matrix, m, n);
      const char* result = c.start(matrix);
      require((a_end <= result || c_end <= a.start(matrix)) && (b_end <= result || c_end <= b.start(matrix)),
              "a product overwrites a factor");
      for (const Matrices& each : {a, b, c}) {
        // cuBLAS cannot see the addresses in a table when it chooses a kernel.
        require(each.table == nullptr || size_of(a.type) > 2 ||
                    reinterpret_cast<std::uintptr_t>(each.start(matrix)) % 16 == 0,
                "a misaligned matrix for tensor cores");
      }
      multiply(matrix);
    }
  }

  void multiply(std::int64_t matrix) const {
    const std::vector<double> left = a.read(matrix, m, k), right = b.read(matrix, k, n);
    void* result = const_cast<char*>(c.start(matrix));
    std::vector<double> sums(static_cast<std::size_t>(m));
    for (std::int64_t column = 0; column < n; ++column) {
      std::ranges::fill(sums, 0);
      for (std::int64_t inner = 0; inner < k; ++inner) {
        for (std::int64_t row = 0; row < m; ++row) sums[row] += left[inner * m + row] * right[column * k + inner];
      }
      c.type == CUDA_R_64F ? void(std::ranges::copy(sums, static_cast<double*>(result) + c.offset(0, column)))
                           : void(std::ranges::copy(sums, static_cast<float*>(result) + c.offset(0, column)));
    }
  }

  std::int64_t batch, m, n, k;
  Matrices a, b, c;
};

cublasStatus_t status_of(const std::function<void()>& body) {
  return call(body) == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t start(cublasHandle_t handle, const Product& product, const void* alpha, const void* beta,
                     cublasComputeType_t sums) {
  return status_of([&] {
    const bool is_double = product.a.type == CUDA_R_64F;
    require(product.a.type == product.b.type && product.c.type == (is_double ? CUDA_R_64F : CUDA_R_32F) &&
                sums == (is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F),
            "the stand-in lacks this combination of types");
    const auto number = [&](const void* at) {
      return is_double ? *static_cast<const double*>(at) : *static_cast<const float*>(at);
    };
    require(number(alpha) == 1 && number(beta) == 0 && std::min({product.batch, product.m, product.n, product.k}) > 0,
            "the stand-in has only plain products");
    require(handle->stream != nullptr, "a product on the default stream");
    const auto work = [product] { product.run(); };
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

cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t handle, cublasOperation_t a_form, cublasOperation_t b_form,
                                             std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                                             const void* a, cudaDataType a_type, std::int64_t a_leading,
                                             long long a_stride, const void* b, cudaDataType b_type,
                                             std::int64_t b_leading, long long b_stride, const void* beta, void* c,
                                             cudaDataType c_type, std::int64_t c_leading, long long c_stride,
                                             std::int64_t batch, cublasComputeType_t sums,
                                             cublasGemmAlgo_t /*algorithm*/) {
  return start(handle,
               {batch,
                m,
                n,
                k,
                {a, nullptr, a_type, a_leading, a_stride, a_form == CUBLAS_OP_T},
                {b, nullptr, b_type, b_leading, b_stride, b_form == CUBLAS_OP_T},
                {c, nullptr, c_type, c_leading, c_stride, false}},
               alpha, beta, sums);
}

cublasStatus_t cublasGemmBatchedEx_64(cublasHandle_t handle, cublasOperation_t a_form, cublasOperation_t b_form,
                                      std::int64_t m, std::int64_t n, std::int64_t k, const void* alpha,
                                      const void* const* a, cudaDataType a_type, std::int64_t a_leading,
                                      const void* const* b, cudaDataType b_type, std::int64_t b_leading,
                                      const void* beta, void* const* c, cudaDataType c_type, std::int64_t c_leading,
                                      std::int64_t batch, cublasComputeType_t sums, cublasGemmAlgo_t /*algorithm*/) {
  return start(handle,
               {batch,
                m,
                n,
                k,
                {nullptr, a, a_type, a_leading, 0, a_form == CUBLAS_OP_T},
                {nullptr, b, b_type, b_leading, 0, b_form == CUBLAS_OP_T},
                {nullptr, c, c_type, c_leading, 0, false}},
               alpha, beta, sums);
}
