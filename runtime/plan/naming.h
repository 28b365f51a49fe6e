#pragma once

#include "plan/plan.h"

namespace graph::plan {

/// Makes `Plan::values`, and gives each value of an open type its shape in symbols. A `size` node is left only where
/// it measures what no primitive's size rule knows, such as an input or a loop's argument. Unless the graph checks its
/// own sizes, each primitive gets checks of what it assumes.
void name_sizes(Plan& plan);

}  // namespace graph::plan
