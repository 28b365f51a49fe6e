// Rows go down the page in the order in which they run. Arcs in the margin lead from each value to its readers.
#include <algorithm>

#include "formats/drawing/drawing.h"

namespace graph::show {
namespace {

constexpr std::size_t kRowHeight = 22, kIndent = 14, kMargin = 90, kMostIndents = 24, kLongestText = 110,
                      kLongestPlace = 32;

/// In the 12-pixel monospaced font.
std::size_t width_of(std::size_t letters) { return letters * 73 / 10; }

std::string attribute(const char* name, std::size_t value) {
  return std::string(" ") + name + "=\"" + std::to_string(value) + '"';
}

std::string shortened(const std::string& text, std::size_t most) {
  if (text.size() <= most) return text;
  std::size_t end = most - 1;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) --end;
  return text.substr(0, end) + "…";
}

std::size_t indent_of(const Row& row) { return std::min(row.depth, kMostIndents) * kIndent; }
std::size_t middle_of(std::size_t row) { return row * kRowHeight + kRowHeight / 2 + 4; }

const char* colour_of(const Row& row) {
  if (row.depth == 0) return "#888";
  return row.text.find("loop @") != std::string::npos ? "#2a7de1" : "#d9822b";
}

std::string arc(std::size_t from, std::size_t to) {
  const std::string edge = std::to_string(kMargin - 2),
                    bend = std::to_string(kMargin - std::min(12 + 5 * (to - from), kMargin));
  const std::string start = std::to_string(middle_of(from)), end = std::to_string(middle_of(to));
  return "<path d=\"M" + edge + ' ' + start + 'C' + bend + ' ' + start + ' ' + bend + ' ' + end + ' ' + edge + ' ' +
         end + "\"/>\n";
}

/// For each row, one past the last in its box.
std::vector<std::size_t> box_ends(const Drawing& drawing) {
  std::vector<std::size_t> ends(drawing.size(), drawing.size()), open;
  for (std::size_t i = 0; i < drawing.size(); ++i) {
    for (; !open.empty() && drawing[open.back()].depth >= drawing[i].depth; open.pop_back()) ends[open.back()] = i;
    open.push_back(i);
  }
  return ends;
}

}  // namespace

std::string to_svg(const Drawing& drawing) {
  std::size_t text_end = 0, place_width = 0, deepest = 0;
  for (const Row& row : drawing) {
    text_end = std::max(text_end, kMargin + indent_of(row) + width_of(std::min(row.text.size(), kLongestText)) + 24);
    place_width = std::max(place_width, width_of(std::min(row.place.size(), kLongestPlace)));
    deepest = std::max(deepest, indent_of(row));
  }
  const std::size_t right = text_end + place_width + deepest / 2 + 12, height = drawing.size() * kRowHeight + 8;
  const std::vector<std::size_t> ends = box_ends(drawing);
  std::string boxes, arcs, texts;
  for (std::size_t i = 0; i < drawing.size(); ++i) {
    const Row& row = drawing[i];
    const std::size_t left = kMargin + indent_of(row), baseline = middle_of(i) + 4;
    if (ends[i] > i + 1) {
      boxes += "<rect" + attribute("x", left) + attribute("y", i * kRowHeight + 5) +
               attribute("width", right - left - indent_of(row) / 2) +
               attribute("height", (ends[i] - i) * kRowHeight - 2) + R"( rx="5" fill-opacity="0.06" fill=")" +
               colour_of(row) + "\" stroke=\"" + colour_of(row) + "\"/>\n";
    }
    for (const std::size_t source : row.sources) arcs += arc(source, i);
    texts += "<text" + attribute("x", left + 6) + attribute("y", baseline) +
             (ends[i] > i + 1 ? R"( font-weight="bold">)" : ">") + markup_text(shortened(row.text, kLongestText)) +
             "<title>" + markup_text(row.text) + "</title></text>\n";
    texts += "<text" + attribute("x", text_end) + attribute("y", baseline) + R"( fill="#666">)" +
             markup_text(shortened(row.place, kLongestPlace)) + "</text>\n";
  }
  return R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="monospace" font-size="12")" +
         attribute("width", right + 4) + attribute("height", height) + ">\n" +
         R"(<rect width="100%" height="100%" fill="white"/>)" + '\n' + boxes +
         R"(<g fill="none" stroke="#555" stroke-opacity="0.45">)" + '\n' + arcs + "</g>\n" + texts + "</svg>\n";
}

}  // namespace graph::show
