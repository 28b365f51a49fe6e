// Objects that contain tensors and numbers, and the border with code that was not converted.
#pragma once

#include "trace/trace.h"

namespace graph::trace {

/// The local that has a leaf, a container or a pointer at this address. Null if there is none.
LocalRecord* find_owner(Trace& trace, const void* address);
const CellPtr& track(Trace& trace, LocalRecord& owner, const Leaf& number, State state);

/// What decides whether this point is reached, among the scopes that the object outlives. Paths that have left another
/// scope never see it again.
Origin control_over(const Trace& trace, const LocalRecord& owner);

/// For a move or swap that only copies values, while a pointer is into its elements. It may restart the trace instead.
[[noreturn]] void fail_to_follow_elements(Trace& trace);

/// Gives a cell to each number of the local object that has one at this address.
void track_numbers_around(Trace& trace, const void* address);

/// Writes a number that is a character of a local string, whose text only the host can change. Returns false for any
/// other number.
bool write_character(Trace& trace, const Leaf& number, const State& state);

/// When the local that has a part at this address came to be.
std::optional<std::uint64_t> birth_of(Trace& trace, const void* address);
/// What decides whether this point is reached, among the scopes that were opened since then.
Origin control_since(const Trace& trace, std::uint64_t birth);

}  // namespace graph::trace
