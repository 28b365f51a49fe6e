// What `GRAPH_LOG` asks for: `1` writes to the standard error stream, and a file's name appends to that file.
#pragma once

#include <cstdint>
#include <string_view>

#include "graph/staging/frame.hpp"
#include "ir/graph.h"

namespace graph::trace {

/// Comes before the trace, so that one that fails or takes long is in the log too.
void log_trace(const staging::Definition& function, std::uint64_t number, std::string_view reason);

void log_graph(std::string_view stage, const ir::Graph& graph);

}  // namespace graph::trace
