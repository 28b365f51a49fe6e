#pragma once

#include "core/raise.h"
#include "formats/file.h"
#include "ir/graph.h"

namespace graphlift::aot {

inline std::string line_of(const graph::ir::Location& at) {
  constexpr std::size_t kLongestPath = 4096;
  return graph::detail::concatenate(graph::io::printable(at.file, kLongestPath), ':', at.line, ": ");
}

/// Throws `Error` for a graph that no object can hold.
template <class... Parts>
[[noreturn]] void refuse(const graph::ir::Graph& graph, const graph::ir::Location& at, const Parts&... parts) {
  graph::detail::raise(line_of(at), graph::io::printable(graph.name), " cannot be compiled ahead of time: ", parts...);
}

}  // namespace graphlift::aot
