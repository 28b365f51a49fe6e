#pragma once

#include <span>

#include "ir/type.h"

namespace graph::kernels {

/// The kernel of `solve_lower` and `solve_upper`, whose operands are a triangle and its right sides. A few sides are
/// solved for by substitution, which reads the triangle once and where it lies. It computes in `double`.
ir::Array solve_triangle(bool is_lower, std::span<const ir::Array> operands, const ir::Type& result);

}  // namespace graph::kernels
