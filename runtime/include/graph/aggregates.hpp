// The results and options that are plain structs. Graph functions treat these as they do your own.
#pragma once

#include <cstdint>

#include "graph/per_axis.hpp"
#include "graph/tensor.hpp"

namespace graph {

struct UniqueCounts {
  Tensor values, counts;
};

struct UniqueInverse {
  Tensor values, inverse_indices;
};

struct UniqueAll {
  Tensor values, indices, inverse_indices, counts;
};

}  // namespace graph

namespace graph::linalg {

struct Eigh {
  Tensor eigenvalues, eigenvectors;
};

struct Svd {
  Tensor u, s, vh;
};

struct SignedLog {
  Tensor sign, logabsdet;
};

/// As SciPy has them. `lu` holds U, and L below the diagonal. Row `i` was exchanged with row `pivots[i]`.
struct LuFactors {
  Tensor lu, pivots;
};

struct TriedCholesky {
  Tensor factor, exists;
};

}  // namespace graph::linalg

namespace graph::nn {

struct ConvOptions {
  PerAxis stride = 1, padding = 0, dilation = 1;
  std::int64_t groups = 1;
};

struct ConvTransposeOptions {
  PerAxis stride = 1, padding = 0, dilation = 1;
  std::int64_t groups = 1;
  /// Added to the end of each axis of the result.
  PerAxis output_padding = 0;
};

struct PoolOptions {
  /// By default the window.
  PerAxis stride{};
  PerAxis padding = 0;
};

}  // namespace graph::nn
