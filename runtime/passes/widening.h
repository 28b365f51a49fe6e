#pragma once

#include "ir/graph.h"

namespace graph::passes {

/// Whether a value is a large tensor of a narrow dtype that has been widened, and then at most rearranged, shifted and
/// scaled, as quantised weights are. Computing it again is quicker than reading it, which takes several times the
/// memory traffic.
bool is_dequantised(const ir::Value* value);

}  // namespace graph::passes
