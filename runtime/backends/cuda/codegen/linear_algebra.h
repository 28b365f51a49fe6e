#pragma once

#include "backends/cuda/codegen/work.h"

namespace graph::backends::gpu {

/// A CUDA graph holds fixed addresses, and inputs and results have others on each run. So cuBLAS reads those from
/// tables, which this fills.
void add_product_tables(Places& places, Instructions& out, const Limits& limits);

void add_matmul(Places& places, Instructions& out, const ir::Node& node, const Limits& limits);
/// `solve` or `cholesky`.
void add_factorisation(Places& places, Instructions& out, const ir::Node& node, const Limits& limits);

}  // namespace graph::backends::gpu
