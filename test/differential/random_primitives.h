#pragma once

#include "differential/workbench.h"

namespace graph::test {

/// Adds one primitive, with whatever its operands need.
void add_random_primitive(Workbench& bench);

/// Writes into part of `x`, which has an axis, and offers the result.
void add_random_write(Workbench& bench, ir::Value* x);

}  // namespace graph::test
