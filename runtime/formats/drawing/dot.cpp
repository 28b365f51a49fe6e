#include "formats/drawing/drawing.h"

namespace graph::show {
namespace {

/// Graphviz reads entities in a label, and escapes after a backslash.
std::string label_text(std::string_view text) {
  std::string safe;
  for (const char letter : markup_text(text)) safe += letter == '\\' ? "\\\\" : std::string(1, letter);
  return safe;
}

}  // namespace

std::string to_dot(const Drawing& drawing) {
  std::string nodes = "digraph {\nnode [shape=box, style=rounded, fontname=monospace, fontsize=10];\n", edges;
  std::size_t open = 0;
  for (std::size_t i = 0; i < drawing.size(); ++i) {
    const Row& row = drawing[i];
    const std::string id = std::to_string(i);
    for (; open > row.depth; --open) nodes += "}\n";
    if (i + 1 < drawing.size() && drawing[i + 1].depth > row.depth) {
      nodes += "subgraph cluster_" + id + " {\n";
      ++open;
    }
    nodes += 'n' + id + " [label=\"" + label_text(row.text) + (row.place.empty() ? "" : "\\n" + label_text(row.place)) +
             "\"];\n";
    for (const std::size_t source : row.sources) edges += 'n' + std::to_string(source) + " -> n" + id + ";\n";
  }
  for (; open > 0; --open) nodes += "}\n";
  return nodes + edges + "}\n";
}

}  // namespace graph::show
