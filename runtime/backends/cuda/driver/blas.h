// Products of floats, by cuBLAS.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "backends/cuda/driver/driver.h"
#include "graph/dtype.hpp"

namespace graph::backends::gpu {

/// `batch` products of row-major matrices: `[rows, depth]` by `[depth, columns]`.
struct Product {
  struct Factor {
    const char* address = nullptr;
    bool is_transposed = false;  ///< In memory.
    bool is_shared = false;      ///< One matrix serves the whole batch.
  };

  DType dtype = f32;  ///< Of the factors. 16-bit ones are summed in `f32`, and give that.
  std::int64_t batch = 1, rows = 1, depth = 1, columns = 1;
  Factor left, right;
  char* result = nullptr;
  /// If it is set, a captured product reads its addresses from here each time that it runs: `batch` of the left factor,
  /// then as many of the right one and of the result. They must be multiples of `kAlignment`, for tensor cores.
  char* table = nullptr;

  static constexpr std::size_t kAlignment = 16;
  /// The bytes from one matrix to the next, in the table's order.
  std::array<std::size_t, 3> strides() const;
};

struct DestroyGraph {
  void operator()(CUgraph graph) const noexcept;
};
using OwnedGraph = std::unique_ptr<CUgraph_st, DestroyGraph>;

// These need a `Current`.
void multiply(const Product& product);
/// The same work as a graph that a conditional node may hold. It also overwrites the result once.
OwnedGraph captured(const Product& product);

}  // namespace graph::backends::gpu
