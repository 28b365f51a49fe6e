// Strings and scattered containers, where the graph reaches their elements by itself.
//
// A local one is then a buffer, and the object itself stays empty. The caller's is read where it lies, by way of the
// pointers that the library keeps in it. A table's row has a stand-in, which looks like an empty vector. So whatever
// would use one of these as it is restarts the trace, and its kind of container falls back to the host.
#pragma once

#include <optional>

#include "graph/staging/object.hpp"
#include "trace/arrays/buffers.h"

namespace graph::trace {

class Trace;

struct Row {
  Position start;
  Integer length;
  std::optional<Integer> index{};  ///< In a local table.
};

/// Nothing unless a row's stand-in is there. The start of a row of the caller's bits is that of their first word.
std::optional<Row> row_at(Trace& trace, const void* address);

/// Before a layout meets a vector. A row's stand-in can only be taken as one value.
void take_row_whole(Trace& trace, const staging::Sequence& vector);
BufferValue value_of_row(Trace& trace, const Row& row);
/// As a local table holds it.
BufferValue value_of_callers_table(Trace& trace, const staging::Sequence& table);
void assign_to_callers_table(Trace& trace, const staging::Sequence& table, const BufferValue& value);

// These come before a use of the object itself.
void require_real_row(Trace& trace, const void* address);
void require_real_bits(Trace& trace, const staging::Sequence& sequence);
void require_real_container(Trace& trace, const staging::Object& object);

/// For a write to what may be a character of the caller's. Restarts the trace if the graph could make that.
void start_writing_text(Trace& trace, const void* address);

}  // namespace graph::trace
