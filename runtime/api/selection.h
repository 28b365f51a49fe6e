// NumPy's indexing: what the arguments of `x(...)` pick, as steps.
#pragma once

#include <span>
#include <vector>

#include "api/place.h"

namespace graph::ops {

std::vector<IndexStep> selection_steps(const char* op, const Dims& whole, std::span<const detail::Index> indices);
/// Those of one index on one axis, which may be a mask of several.
std::vector<IndexStep> steps_along(const char* op, const Dims& whole, std::int64_t axis, const Operand& index);

/// A bound of Python's `begin:end`, counted from the front and clamped to the size.
Dim clamped_bound(Dim bound, Dim size);
/// The `i64` positions at which a vector of booleans is true.
Operand true_positions(const Operand& mask);

}  // namespace graph::ops
