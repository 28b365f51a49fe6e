#pragma once

#include "plan/plan.h"

namespace graph::plan {

/// Decides which values are fused into their readers, and which are computed once.
///
/// A value with one reader is fused. One that would be computed more than once is fused only when that is cheaper than
/// a trip through memory. Every fused expression has a bounded size, so the code stays linear in the graph.
void fuse(Plan& plan, const Options& options);

}  // namespace graph::plan
