#pragma once

#include "ir/registry.h"

namespace graph::kernels {

/// The kernel of `power`. Floats take the series of `series.h`, unless there are few or the CPU does not fuse.
ir::Array evaluate_power(std::span<ir::Array> operands, const ir::Attributes& attributes, const ir::Type& result);

}  // namespace graph::kernels
