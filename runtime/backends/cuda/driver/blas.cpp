#include "backends/cuda/driver/blas.h"

#include <cublas_v2.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "backends/cuda/driver/context.h"
#include "backends/cuda/driver/library.h"
#include "backends/cuda/driver/lifetime.h"
#include "backends/cuda/driver/memory.h"
#include "core/raise.h"

namespace graph::backends::gpu {
namespace {

/// What NVIDIA advises for Hopper. Without a workspace of ours, a capture may hold allocations.
constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;

void check_blas(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) detail::raise("out of memory on cuda, for cuBLAS to ", doing);
  if (status != CUBLAS_STATUS_SUCCESS) detail::raise("cuBLAS failed to ", doing, ", with status ", status);
}

using ByStrides = decltype(cublasGemmStridedBatchedEx_64);
using ByTable = decltype(cublasGemmBatchedEx_64);

cudaDataType data_type(DType dtype) {
  if (detail::is_narrow(dtype)) return dtype == f16 ? CUDA_R_16F : CUDA_R_16BF;
  return dtype == f32 ? CUDA_R_32F : CUDA_R_64F;
}

class Blas {
 public:
  Blas() {
    check_blas(library_.find<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle_), "start");
    check(driver().create_stream(&capturing_, CU_STREAM_NON_BLOCKING), "create a stream");
    note_library_started();
  }

  void run(const Product& product) {
    const std::scoped_lock lock(mutex_);
    check_blas(enqueue(product, the_gpu().stream), "multiply");
  }

  OwnedGraph capture(const Product& product) {
    const std::scoped_lock lock(mutex_);
    check(driver().begin_capture(capturing_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL), "capture a product");
    const cublasStatus_t status = enqueue(product, capturing_);
    CUgraph graph = nullptr;
    const CUresult ended = driver().end_capture(capturing_, &graph);
    OwnedGraph owned(graph);
    check_blas(status, "multiply in a graph");
    check(ended, "capture a product");
    return owned;
  }

 private:
  cublasStatus_t enqueue(const Product& product, CUstream stream) {
    // Setting the stream discards the workspace.
    cublasStatus_t status = set_stream_(handle_, stream);
    if (status == CUBLAS_STATUS_SUCCESS) status = set_workspace_(handle_, workspace_.address(), kWorkspaceBytes);
    if (status != CUBLAS_STATUS_SUCCESS) return status;
    return call(product);
  }

  /// cuBLAS sees a row-major matrix as its transpose, so the factors change places.
  cublasStatus_t call(const Product& product) {
    const auto& [dtype, batch, rows, depth, columns, left, right, result, table] = product;
    const auto form = [](const Product::Factor& factor) { return factor.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    static constexpr std::array kFloats{1.F, 0.F};
    static constexpr std::array kDoubles{1.0, 0.0};
    const void* one = dtype == f64 ? static_cast<const void*>(kDoubles.data()) : kFloats.data();
    const void* zero = dtype == f64 ? static_cast<const void*>(&kDoubles[1]) : &kFloats[1];
    const cudaDataType given = data_type(dtype), made = data_type(detail::computed_as(dtype));
    const cublasComputeType_t sums = dtype == f64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const std::int64_t right_step = right.is_transposed ? depth : columns,
                       left_step = left.is_transposed ? rows : depth;
    if (auto* const addresses = reinterpret_cast<void* const*>(table)) {
      return by_table_(handle_, form(right), form(left), columns, rows, depth, one, addresses + batch, given,
                       right_step, addresses, given, left_step, zero, addresses + 2 * batch, made, columns, batch, sums,
                       CUBLAS_GEMM_DEFAULT);
    }
    return by_strides_(handle_, form(right), form(left), columns, rows, depth, one, right.address, given, right_step,
                       right.is_shared ? 0 : depth * columns, left.address, given, left_step,
                       left.is_shared ? 0 : rows * depth, zero, result, made, columns, rows * columns, batch, sums,
                       CUBLAS_GEMM_DEFAULT);
  }

  Library library_{"libcublas.so.13", "cuBLAS, of the CUDA 13 toolkit,", "libcublasLt.so.13"};
  decltype(cublasSetStream_v2)* set_stream_ = library_.find<decltype(cublasSetStream_v2)>("cublasSetStream_v2");
  decltype(cublasSetWorkspace_v2)* set_workspace_ =
      library_.find<decltype(cublasSetWorkspace_v2)>("cublasSetWorkspace_v2");
  ByStrides* by_strides_ = library_.find<ByStrides>("cublasGemmStridedBatchedEx_64");
  ByTable* by_table_ = library_.find<ByTable>("cublasGemmBatchedEx_64");
  Memory workspace_{kWorkspaceBytes};
  cublasHandle_t handle_ = nullptr;
  CUstream capturing_ = nullptr;
  std::mutex mutex_;
};

/// Never destroyed, since the destructor of any static may multiply.
Blas& blas() {
  static auto* const kBlas = new Blas;
  return *kBlas;
}

bool fits_in_body(CUgraph graph) {
  std::size_t count = 0;
  check(driver().nodes_of(graph, nullptr, &count), "list a graph's nodes");
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) check(driver().nodes_of(graph, nodes.data(), &count), "list a graph's nodes");
  return count > 0 && std::ranges::all_of(nodes, [](CUgraphNode node) {
           CUgraphNodeType type{};
           check(driver().type_of_node(node, &type), "list a graph's nodes");
           return type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMCPY ||
                  type == CU_GRAPH_NODE_TYPE_MEMSET || type == CU_GRAPH_NODE_TYPE_EMPTY;
         });
}

}  // namespace

void DestroyGraph::operator()(CUgraph graph) const noexcept {
  release_quietly([&](const Driver& cuda) { cuda.destroy_graph(graph); });
}

std::array<std::size_t, 3> Product::strides() const {
  const auto bytes = [](std::int64_t count, DType type) { return static_cast<std::size_t>(count) * dtype_size(type); };
  return {left.is_shared ? 0 : bytes(rows * depth, dtype), right.is_shared ? 0 : bytes(depth * columns, dtype),
          bytes(rows * columns, detail::computed_as(dtype))};
}

void multiply(const Product& product) { blas().run(product); }

OwnedGraph captured(const Product& product) {
  if (product.table != nullptr) {
    std::vector<const char*> addresses;
    const std::array<const char*, 3> firsts{product.left.address, product.right.address, product.result};
    for (std::size_t which = 0; which < firsts.size(); ++which) {
      for (std::int64_t i = 0; i < product.batch; ++i)
        addresses.push_back(firsts[which] + i * product.strides()[which]);
    }
    upload(product.table, static_cast<const void*>(addresses.data()), addresses.size() * sizeof(char*));
  }
  // The first product of a size loads its kernels, which a capture may not do.
  multiply(product);
  OwnedGraph graph = blas().capture(product);
  if (!fits_in_body(graph.get())) {
    detail::raise("cuBLAS does what a CUDA graph's loop cannot hold; set GRAPH_CUDA_ROUTE=host");
  }
  return graph;
}

}  // namespace graph::backends::gpu
