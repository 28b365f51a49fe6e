// The largest element of each window that moves over the last one to three axes of [images, channels, ...]. Padding
// never wins, and NaN always does. The `shape` attribute is the window, and `axes` has the strides and then the
// padding.
#pragma once

#include "ir/op.h"

namespace graph::ops {

ir::Op max_pool_op();
/// It gives the row-major position of each winner in the whole operand: the first of ties.
ir::Op max_pool_positions_op();

}  // namespace graph::ops
