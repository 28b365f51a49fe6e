#pragma once

#include <vector>

#include "plan/liveness.h"

namespace graph::plan {

/// The results of blocks and branches that only choose between tensors which outlive them, such as two inputs. Each can
/// be the address of its choice, in place of a copy.
std::vector<const ir::Value*> find_views(const Liveness& liveness);

}  // namespace graph::plan
