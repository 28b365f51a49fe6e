// Products of floats, by cuBLAS.
#pragma once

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

  DType dtype = f32;
  std::int64_t batch = 1, rows = 1, depth = 1, columns = 1;
  Factor left, right;
  char* result = nullptr;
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
