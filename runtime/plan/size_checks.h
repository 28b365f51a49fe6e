#pragma once

#include <span>
#include <vector>

#include "plan/plan.h"

namespace graph::plan {

/// The nodes to put before a primitive whose sizes have been named, so that a run ends unless its assumptions hold and
/// its result has a valid shape. Generated code would otherwise reach outside its tensors.
std::vector<ir::Node*> size_checks(Plan& plan, const ir::Node& primitive,
                                   std::span<const ir::SizeAssumption> assumptions);

}  // namespace graph::plan
