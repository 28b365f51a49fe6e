#pragma once

#include <cstdint>

namespace graph::trace {

class Trace;

/// The identity of the loop that a twin's recursion is.
std::uint64_t loop_of_recursion(std::uintptr_t twin);
/// Whether the object is a local that ends with the present call of the innermost recursion.
bool is_of_this_call(Trace& trace, const void* object);
/// The address of the object itself, for a comparison or for arithmetic. The host decides on a reference that stands
/// for one of several, and on a recursion whose parameter is a copy.
const void* own_address(Trace& trace, const void* address);

}  // namespace graph::trace
