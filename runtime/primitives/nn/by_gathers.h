// Convolutions and pools in terms of gathers and products, for a device that has no kernels for them. All windows are
// gathered at once, which takes as many times the input's memory as a window has elements.
#pragma once

#include <span>

#include "operands/operand.h"

namespace graph::ops {

/// Whether it is a primitive of `convolution.h` or `pooling.h`.
bool moves_windows(Op op);

/// Of such a primitive, whose sizes are all fixed.
Operand by_gathers(Op op, std::span<const Operand> operands, const ir::Attributes& attributes);

}  // namespace graph::ops
