#pragma once

#include "differential/workbench.h"

namespace graph::test {

/// Fills the bench with a whole graph: primitives, effects, branches, bounded loops and jumps across them.
void build_random_graph(Workbench& bench);

}  // namespace graph::test
