#pragma once

#include <string>
#include <string_view>

#include "ir/graph.h"

namespace graph::ir {

/// The name of any op, primitive or not.
std::string_view op_name(Op op);

/// The graph for people to read, a node a line. Values and labels are numbered as they appear, so equal graphs give
/// equal text. A 0-d constant is written where it is used.
///
///   graph halve(%0: f32[3]) -> (f32[3]) {
///     %1: f32[3] = multiply(%0, f32 0.5)    // halve.cpp:4
///     finish(%1)                            // halve.cpp:4
///   }
std::string to_text(const Graph& graph);

/// A line of that text.
struct Line {
  std::size_t depth;
  std::string text, place;
  const Node* node;  ///< Null for the graph's head and for a closing brace.
};
std::vector<Line> to_lines(const Graph& graph);

/// Like "halve.cpp:4", or empty.
std::string place_text(const Location& location);

}  // namespace graph::ir
