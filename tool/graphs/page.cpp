#include "graphs/page.h"

#include <algorithm>
#include <array>

#include "graphs/plots.h"
#include "graphs/summary.h"

namespace graphlift {
namespace {

using graph::profile::Record;
using graph::show::markup_text;

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Which annotations pay</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
section { border-top: 1px solid #ddd; margin-top: 2rem }
table { border-collapse: collapse } th, td { text-align: left; vertical-align: top; padding: .15rem 1.2rem .15rem 0 }
h2, td, p { overflow-wrap: anywhere } h2 small { font-weight: normal; color: #666 }
.keep, .remove, .mend { border-radius: .3rem; padding: .05rem .5rem; white-space: nowrap; font-weight: 600 }
.keep { background: #d8f3dc } .remove { background: #e9ecef } .mend { background: #ffe3bf }
.side { display: flex; flex-wrap: wrap; gap: 1rem 2.5rem; margin: 1rem 0 } .wide { overflow-x: auto }
figure { margin: 0 } figure svg { max-width: 100%; height: auto } figcaption, summary { font-weight: 600 }
</style></head><body><h1>Which annotations pay</h1>
)";

std::string badge(Verdict verdict) {
  return std::string("<span class=\"") + std::array{"keep", "remove", "mend"}.at(static_cast<std::size_t>(verdict)) +
         "\">" + words_for(verdict) + "</span>";
}

std::string row(const std::string& label, const std::string& cells) {
  return "<tr><th>" + label + "</th><td>" + cells + "</td></tr>\n";
}
std::string figure(const char* caption, const std::string& body) {
  return std::string("<figure><figcaption>") + caption + "</figcaption>" + body + "</figure>\n";
}

std::string section(const Record& record, const Advice& advice, const std::string& id) {
  std::string figures, causes, lines;
  for (const auto& [label, value] : figures_of(record, advice)) figures += row(label, value);
  for (const std::string& cause : causes_of(record)) causes += "<tr><td>" + markup_text(cause) + "</td></tr>\n";
  for (const auto& line : record.rehearsal.lines) {
    const std::string percent = std::to_string(percent_of(line, record.rehearsal));
    lines += row(markup_text(line.place), R"(<meter max="100" value=")" + percent + "\"></meter> " + percent + '%');
  }
  return "<section id=\"" + id + "\"><h2>" + markup_text(record.name) + " <small>" + markup_text(record.place) +
         "</small></h2>\n<p>" + badge(advice.verdict) + ' ' + markup_text(advice.reason) +
         "</p>\n<div class=\"side\">" + figure("Figures", "<table>" + figures + "</table>") +
         figure("Hottest lines, op by op", "<table>" + lines + "</table>") +
         figure("Traced for", "<table>" + causes + "</table>") + "</div>\n<div class=\"side\">" +
         figure("Time in all, by number of calls", plot_of_totals(advice)) +
         figure("Time of each call", plot_of_calls(record)) +
         "</div>\n<details open><summary>Its graph</summary><div class=\"wide\">" + to_svg(record.drawing) +
         "</div></details></section>\n";
}

}  // namespace

std::string page_of(std::span<const Record> records) {
  std::string overview, sections;
  for (const Record& record : records) {
    const Advice advice = advice_on(record);
    const std::string id = 'f' + std::to_string(&record - records.data());
    overview += row("<a href=\"#" + id + "\">" + markup_text(record.name) + "</a>",
                    badge(advice.verdict) + "</td><td>" + markup_text(advice.reason));
    sections += section(record, advice, id);
  }
  return kHead + (records.empty() ? "<p>" + summary_of(records) + "</p>" : "<table>" + overview + "</table>\n") +
         sections + "</body></html>\n";
}

}  // namespace graphlift
