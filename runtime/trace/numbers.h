#pragma once

#include "trace/cell.h"

namespace graph::trace {

State state_of(const Scalar& number);
/// An unset state gives zero.
Scalar scalar_of(const State& state, NumberType type);
/// `condition ? a : b`, without a branch.
Scalar select(const Scalar& condition, const Scalar& a, const Scalar& b);

}  // namespace graph::trace
