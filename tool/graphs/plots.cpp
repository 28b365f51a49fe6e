#include "graphs/plots.h"

#include <algorithm>
#include <cmath>

namespace graphlift {
namespace {

constexpr int kLeft = 62, kTop = 26, kWidth = 380, kHeight = 150;
constexpr const char *kGraphColour = "#2a7de1", *kEagerColour = "#d9822b";

/// Positions are parts of the plot's width and height, from its lower left corner.
class Plot {
 public:
  void line(double x1, double y1, double x2, double y2, const char* colour, const char* dashes = "none") {
    body_ += "<line" + at("x1", "y1", x1, y1) + at("x2", "y2", x2, y2) + R"( stroke-width="1.5" stroke=")" + colour +
             "\" stroke-dasharray=\"" + dashes + "\"/>";
  }
  void dot(double x, double y, const char* colour) {
    body_ += "<circle r=\"2\"" + at("cx", "cy", x, y) + " fill=\"" + colour + "\"/>";
  }
  void label(double x, double y, const std::string& text, const char* anchor, const char* colour = "#555") {
    body_ +=
        "<text" + at("x", "y", x, y) + " text-anchor=\"" + anchor + "\" fill=\"" + colour + "\">" + text + "</text>";
  }
  void level(double y, double seconds) {
    line(0, y, 1, y, "#eee");
    label(-0.02, y - 0.03, seconds > 0 ? duration_text(seconds) : "0", "end");
  }

  std::string finish(const std::string& first, const std::string& last) && {
    label(0, -0.12, first, "start");
    label(1, -0.12, last, "end");
    label(0, 1.07, "as a graph", "start", kGraphColour);
    label(0.22, 1.07, "eagerly", "start", kEagerColour);
    return R"(<svg role="img" width="450" height="202" viewBox="0 0 450 202" font-size="12">)" + body_ + "</svg>";
  }

 private:
  static std::string at(const char* x_name, const char* y_name, double x, double y) {
    return std::string(" ") + x_name + "=\"" + std::to_string(kLeft + std::lround(x * kWidth)) + "\" " + y_name +
           "=\"" + std::to_string(kTop + std::lround((1 - y) * kHeight)) + '"';
  }

  std::string body_;
};

}  // namespace

std::string plot_of_totals(const Advice& advice) {
  const double calls =
      std::ceil(std::clamp(std::max(1.25 * advice.calls, 2 * advice.break_even.value_or(0)), 1.0, 1e15));
  const double graph = advice.compile + calls * advice.graph, eager = calls * advice.eager,
               top = std::max({graph, eager, 1e-9});
  Plot plot;
  for (const double part : {0.0, 0.5, 1.0}) plot.level(part, part * top);
  plot.line(0, advice.compile / top, 1, graph / top, kGraphColour);
  plot.line(0, 0, 1, eager / top, kEagerColour);
  const double now = std::min(advice.calls / calls, 1.0);
  plot.line(now, 0, now, 1, "#888", "3");
  plot.label(now + (now < 0.5 ? 0.01 : -0.01), 0.9, "this run", now < 0.5 ? "start" : "end");
  return std::move(plot).finish("0", std::to_string(std::llround(calls)) + " calls");
}

std::string plot_of_calls(const graph::profile::Record& record) {
  const auto decades = [](std::int64_t nanoseconds) {
    return std::log10(std::max(static_cast<double>(nanoseconds), 1.0));
  };
  std::vector<std::int64_t> all = record.graph.samples;
  all.insert(all.end(), record.eager.samples.begin(), record.eager.samples.end());
  if (all.empty()) all.push_back(1);
  const int low = static_cast<int>(decades(std::ranges::min(all))),
            high = static_cast<int>(decades(std::ranges::max(all))) + 1;
  const std::size_t count = std::max({record.graph.samples.size(), record.eager.samples.size(), std::size_t{1}});
  Plot plot;
  for (int power = low; power <= high; ++power)
    plot.level(static_cast<double>(power - low) / (high - low), std::pow(10.0, power - 9));
  for (const auto& [timing, colour] : {std::pair{&record.graph, kGraphColour}, {&record.eager, kEagerColour}}) {
    for (std::size_t i = 0; i < timing->samples.size(); ++i) {
      plot.dot((static_cast<double>(i) + 0.5) / static_cast<double>(count),
               (decades(timing->samples[i]) - low) / (high - low), colour);
    }
  }
  return std::move(plot).finish("first", "call " + std::to_string(count) + " of each way");
}

}  // namespace graphlift
