// Arithmetic on pointers to what is not flat: tensors, text, objects with structure. The host does it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "trace/arrays/position.h"

namespace graph::trace {

class Trace;

/// `size` is that of an element.
const void* advance_on_host(Trace& trace, const void* pointer, std::int64_t count, std::size_t size);
/// The same for an element that is about to be used.
const void* element_on_host(Trace& trace, const void* pointer, std::int64_t index, std::size_t size);
Integer distance_on_host(Trace& trace, const void* from, const void* to, std::size_t size);

/// Before a call is made to read an element that a pointer from outside leads to. Restarts the trace, or throws, unless
/// the host knows that the call gets here.
void require_host_control_outside(Trace& trace);

}  // namespace graph::trace
