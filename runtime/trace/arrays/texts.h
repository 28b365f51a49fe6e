// Local strings as buffers of bytes, which end in a NUL.
//
// Only a string that is a whole local can be one. A member, an element or a key keeps its text on the host. The object
// of a buffer holds a stale text, so whatever would use it as it is restarts the trace, and all strings fall back.
#pragma once

#include <optional>

#include "graph/staging/object.hpp"
#include "trace/arrays/buffers.h"

namespace graph::trace {

class Trace;

/// The string at this address, as a buffer sees it.
staging::Sequence as_bytes(const void* string);
/// For the site, which all strings share.
staging::Sequence any_text();
/// As `as_bytes`, if the object is a string that a layout takes as one value: a buffer, or one of the caller's beside
/// those.
std::optional<staging::Sequence> whole_text(Trace& trace, const staging::Object& object);
/// Whether the object is a string, or a class that has nothing else.
bool is_text(const staging::Object& object);
bool is_whole_local_text(const Trace& trace, const void* address);
bool is_text_buffer(Trace& trace, const void* address);

/// Whether the graph reads the caller's strings where they lie: `sequences.cpp`.
bool reads_callers_texts(const Trace& trace);

/// Restarts the trace, unless local strings are buffers already or have fallen back.
void start_using_texts(Trace& trace);
/// The same if this is such a local, and the host would otherwise have to decide whether this point is reached.
void start_changing_text(Trace& trace, const void* address);
/// The same if the host would otherwise need this number on each trip or in each call.
void start_using_texts_for(Trace& trace, const Scalar& number);
/// Before a use of the object itself.
void require_real_text(Trace& trace, const void* address);

/// Of a string that the host holds.
BufferValue value_of_known_text(Trace& trace, const staging::Sequence& text);
/// Of any string that a layout takes as one value: `text_operations.cpp`.
BufferValue value_of_text(Trace& trace, const staging::Sequence& text);

}  // namespace graph::trace
