#pragma once

#include "plan/plan.h"

namespace graph::plan {

/// Whether an `update` can compute its new elements while it writes them into its first operand, although they depend
/// on that operand. It can if each read is of the element about to be replaced, as in `x.at(0, 1, n) -= y`, or of one
/// outside the window. `x[i] += x[j]` is one or the other, whatever `i` and `j` are.
///
/// It takes the primitive that gives the new elements to be fused.
bool can_update_in_place(const Plan& plan, const ir::Node& update);

/// Whether an `update` replaces most of a large tensor, at a fixed place. Out of place, it then needs to copy only the
/// *frame* around its window, which is quicker than computing the window aside and copying that.
bool leaves_thin_frame(const ir::Node& update);

}  // namespace graph::plan
