#pragma once

#include "plan/plan.h"

namespace graph::plan {

/// Gives each stored value a buffer, each step the copies that remain of its moves, and the arena its layout.
/// Results are computed straight into the caller's arrays. Inputs and constants are never written.
void plan_memory(Plan& plan, const Options& options);

}  // namespace graph::plan
