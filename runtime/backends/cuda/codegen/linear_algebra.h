#pragma once

#include "backends/cuda/codegen/work.h"

namespace graph::backends::gpu {

/// cuBLAS keeps the addresses that it was captured with. So this moves the inputs and results that it would use into
/// the arena, before any source is written.
void place_products(Places& places, const Limits& limits);

void add_matmul(Places& places, Instructions& out, const ir::Node& node, const Limits& limits);
/// `solve` or `cholesky`.
void add_factorisation(Places& places, Instructions& out, const ir::Node& node, const Limits& limits);

}  // namespace graph::backends::gpu
