#pragma once

#include <cstddef>
#include <vector>

#include "plan/liveness.h"

namespace graph::plan {

/// Groups the values that can take over one another's buffer: a tensor and its update, a carry and its next value, a
/// kernel's input and its output. No two values of a group are alive at once.
///
/// Returns, by `Value::id`, the id of the value that stands for the group.
std::vector<std::size_t> share_buffers(const Plan& plan, const Liveness& liveness);

/// Whether a run can end at a step that is no exit of the graph. The caller then gets its own inputs back as they lie,
/// so their buffers must hold nothing else.
bool may_run_out_of_memory(const Liveness& liveness);

}  // namespace graph::plan
