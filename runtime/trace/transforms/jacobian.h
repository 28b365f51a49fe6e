// A Jacobian takes one pass for each element of its argument in forward mode, or of its result in reverse mode.
#pragma once

#include "trace/trace.h"
#include "transforms/tape.h"

namespace graph::trace {

/// Both give a matrix, with a row for each element of `y`. `x` was watched before `y` was computed.
Contents jacobian_on_tape(autodiff::Tape& tape, const Contents& x, const Contents& y, bool records);
/// All passes are one, which is batched.
Contents jacobian_in_graph(Trace& trace, const Contents& x, const Contents& y);

/// The position in the current region after the node that made a value.
std::size_t position_after(const Trace& trace, const ir::Value* alias);

}  // namespace graph::trace
