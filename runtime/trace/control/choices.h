// Conditional lvalues: `(c ? a : b) = v`, the result of `std::max`, a reference that a twin returns on several paths.
#pragma once

#include "trace/trace.h"

namespace graph::trace {

State read_choice(Trace& trace, const Cell& cell);
void write_choice(Trace& trace, const Cell& cell, const State& state);

}  // namespace graph::trace
