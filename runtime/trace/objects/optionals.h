// Optionals that have a value on only some paths. A change of structure cannot be taken back, so such a one is engaged
// for all paths, and its flag is a number like any other. On the paths that had not engaged it, the flag is false and
// the value is unset.
#pragma once

#include <cstddef>

#include "trace/objects/layout.h"
#include "trace/trace.h"

namespace graph::trace {

/// Before code that was not converted reads the object: makes its flags known, and really empties the first `optional`
/// whose flag is false. Returns whether there was one, which changes the object's layout.
bool empty_one_optional(Trace& trace, const staging::Object& object, const Layout& layout);

/// Whether the leaf at that position is a flag that is true before and after it is assigned. The caller's `optional` is
/// then left alone.
bool stays_engaged(Trace& trace, const Layout& target, std::size_t position, const State& assigned);

/// Whether a flag is known to be true.
bool is_known_true(const State& flag);

}  // namespace graph::trace
