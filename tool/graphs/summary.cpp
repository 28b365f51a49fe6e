#include "graphs/summary.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graphs/advice.h"

namespace graphlift {
namespace {

/// A profile's text must not steer the terminal.
std::string plain(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return (letter >= 0 && letter < ' ') || letter == '\x7f'; }, '?');
  return text;
}

std::string row(std::string label, const std::string& value) {
  label.resize(14, ' ');
  return "  " + label + plain(value) + '\n';
}

}  // namespace

int percent_of(const graph::profile::LineCost& line, const graph::profile::Rehearsal& rehearsal) {
  const double whole = std::max({static_cast<double>(rehearsal.time), static_cast<double>(line.time), 1.0});
  return static_cast<int>(std::lround(100 * static_cast<double>(line.time) / whole));
}

std::string summary_of(std::span<const graph::profile::Record> records) {
  constexpr std::size_t kShownLines = 3;
  if (records.empty())
    return "No graph function was called. Was the program transpiled, and run without GRAPH_EAGER?\n";
  std::string text;
  for (const graph::profile::Record& record : records) {
    const Advice advice = advice_on(record);
    text += (text.empty() ? "" : "\n") + plain(record.name + " (" + record.place + "): ") + words_for(advice.verdict) +
            '\n';
    text += row("because", advice.reason);
    for (const auto& [label, figure] : figures_of(record, advice)) text += row(label, figure);
    std::string label = "traced for";
    for (const std::string& cause : causes_of(record)) text += row(std::exchange(label, ""), cause);
    label = "hottest lines";
    const auto& lines = record.rehearsal.lines;
    for (const auto& line : std::span(lines).first(std::min(lines.size(), kShownLines))) {
      text +=
          row(std::exchange(label, ""), line.place + ", " + std::to_string(percent_of(line, record.rehearsal)) + '%');
    }
  }
  return text;
}

}  // namespace graphlift
