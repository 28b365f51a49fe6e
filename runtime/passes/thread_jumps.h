#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Sends a `leave` straight to where the next node would send it.
///
///   %r = branch @0 (%a) { ...; leave @0 (%b) } else { leave @0 (false) }
///   branch @1 (%r) { leave @1 } else { leave @out }
///
/// Here, from `while (a && b)`, the `leave @0 (false)` becomes `leave @out`.
bool thread_jumps(ir::Graph& graph);

}  // namespace graph::passes
