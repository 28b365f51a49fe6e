// A graph as rows of text in nested boxes, and the pictures that are made of that.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "ir/graph.h"

namespace graph::show {

struct Row {
  std::size_t depth = 0;  ///< The rows after one that are deeper lie in its box.
  std::string text;
  std::string place;                 ///< Like "solver.cpp:12", or empty.
  std::vector<std::size_t> sources;  ///< The earlier rows whose values it uses.
};

using Drawing = std::vector<Row>;

/// The first row is the graph's head.
Drawing draw(const ir::Graph& graph);

std::string to_dot(const Drawing& drawing);
std::string to_svg(const Drawing& drawing);

/// As the text of an XML or HTML element or attribute. What is not UTF-8, and control characters, become U+FFFD.
std::string markup_text(std::string_view text);

}  // namespace graph::show
