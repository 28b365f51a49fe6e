// A short cut for the commonest eager ops, which spares them the layers that tracing, gradients and devices need.
#pragma once

#include "operands/interceptor.h"
#include "operands/operand.h"
#include "operands/recorder.h"

namespace graph::ops {

inline bool is_plainly_eager() {
  return detail::recorder == nullptr && interceptor == nullptr && !detail::devices_in_use();
}

/// What `combine` or `compare` gives for a primitive with a `row_kernel`, where nothing can go wrong, the shapes
/// are equal or one is 0-d, and only a scalar needs converting. Otherwise it is empty.
Operand directly(Op primitive, const Tensor& a, const Tensor& b);

}  // namespace graph::ops
