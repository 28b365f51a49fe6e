// Objects that contain tensors and numbers, and the border with code that was not converted.
#pragma once

#include "trace/trace.h"

namespace graph::trace {

/// Gives a cell to each number of the local object that has one at this address.
void track_numbers_around(Trace& trace, const void* address);

}  // namespace graph::trace
