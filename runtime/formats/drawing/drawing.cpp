#include "formats/drawing/drawing.h"

#include <algorithm>
#include <unordered_map>

#include "formats/json.h"
#include "ir/text.h"

namespace graph::show {

Drawing draw(const ir::Graph& graph) {
  Drawing rows;
  std::unordered_map<const ir::Value*, std::size_t> origins;
  for (const ir::Value* input : graph.body.arguments) origins[input] = 0;
  for (const ir::Line& line : ir::to_lines(graph)) {
    if (line.text == "}") continue;
    Row row{line.depth, line.text == "} else {" ? "else" : line.text, line.place, {}};
    if (row.text.ends_with(" {")) row.text.resize(row.text.size() - 2);
    if (const ir::Node* node = line.node) {
      for (const ir::Value* operand : node->operands) {
        const auto origin = origins.find(operand);
        if (origin != origins.end() && std::ranges::count(row.sources, origin->second) == 0)
          row.sources.push_back(origin->second);
      }
      for (const ir::Value* result : node->results) origins[result] = rows.size();
      for (const ir::Region& region : node->regions) {
        for (const ir::Value* argument : region.arguments) origins[argument] = rows.size();
      }
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

std::string markup_text(std::string_view text) {
  std::string safe;
  for (const char letter : io::as_utf8(text)) {
    if (std::string_view("&<>\"'").find(letter) != std::string_view::npos) {
      safe += "&#" + std::to_string(letter) + ';';
    } else if (letter >= 0 && letter < ' ') {
      safe += "\uFFFD";
    } else {
      safe += letter;
    }
  }
  // XML has no U+FFFE and no U+FFFF.
  for (std::size_t at = 0; (at = safe.find("\xef\xbf", at)) != std::string::npos; at += 3) {
    if (static_cast<unsigned char>(safe[at + 2]) > 0xbd) safe[at + 2] = '\xbd';
  }
  return safe;
}

}  // namespace graph::show
