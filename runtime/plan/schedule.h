#pragma once

#include "plan/plan.h"

namespace graph::plan {

/// Turns the nodes that are not fused into `Plan::steps`.
///
/// A node joins a recent kernel over the same space when they share data and its operands are ready by then, so one
/// pass has several outputs. Primitives are pure and total, so they may move up past effects; effects keep their order.
void schedule(Plan& plan, const Options& options);

}  // namespace graph::plan
