#include "backends/cuda/driver/blas.h"

#include <cublas_v2.h>

#include <algorithm>
#include <mutex>
#include <vector>

#include "backends/cuda/driver/context.h"
#include "backends/cuda/driver/library.h"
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

class Blas {
 public:
  Blas() {
    check_blas(library_.find<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle_), "start");
    check(driver().create_stream(&capturing_, CU_STREAM_NON_BLOCKING), "create a stream");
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
    return product.dtype == f32 ? call<float>(of_f32_, product) : call<double>(of_f64_, product);
  }

  /// cuBLAS sees a row-major matrix as its transpose, so the factors change places.
  template <class T, class Function>
  cublasStatus_t call(Function function, const Product& product) {
    const auto& [dtype, batch, rows, depth, columns, left, right, result] = product;
    const auto form = [](const Product::Factor& factor) { return factor.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const T one = 1, zero = 0;
    return function(handle_, form(right), form(left), columns, rows, depth, &one,
                    reinterpret_cast<const T*>(right.address), right.is_transposed ? depth : columns,
                    right.is_shared ? 0 : depth * columns, reinterpret_cast<const T*>(left.address),
                    left.is_transposed ? rows : depth, left.is_shared ? 0 : rows * depth, &zero,
                    reinterpret_cast<T*>(result), columns, rows * columns, batch);
  }

  Library library_{"libcublas.so.13", "cuBLAS, of the CUDA 13 toolkit,"};
  decltype(cublasSetStream_v2)* set_stream_ = library_.find<decltype(cublasSetStream_v2)>("cublasSetStream_v2");
  decltype(cublasSetWorkspace_v2)* set_workspace_ =
      library_.find<decltype(cublasSetWorkspace_v2)>("cublasSetWorkspace_v2");
  decltype(cublasSgemmStridedBatched_64)* of_f32_ =
      library_.find<decltype(cublasSgemmStridedBatched_64)>("cublasSgemmStridedBatched_64");
  decltype(cublasDgemmStridedBatched_64)* of_f64_ =
      library_.find<decltype(cublasDgemmStridedBatched_64)>("cublasDgemmStridedBatched_64");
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

void multiply(const Product& product) { blas().run(product); }

OwnedGraph captured(const Product& product) {
  // The first product of a size loads its kernels, which a capture may not do.
  multiply(product);
  OwnedGraph graph = blas().capture(product);
  if (!fits_in_body(graph.get())) {
    detail::raise("cuBLAS does what a CUDA graph's loop cannot hold; set GRAPH_CUDA_ROUTE=host");
  }
  return graph;
}

}  // namespace graph::backends::gpu
