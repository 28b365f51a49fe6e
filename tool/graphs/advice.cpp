#include "graphs/advice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

namespace graphlift {
namespace {

using graph::profile::Cause;
using graph::profile::Record;
using graph::profile::Timing;

constexpr double kNanosecond = 1e-9;
/// An ordinary function has up to three traces: for two sizes, and then an open one.
constexpr std::int64_t kUsualTraces = 3;
/// Gains below the first are lost in the noise. Ops that take longer than `kLargeOp` are bound by their own work, and
/// must gain the second.
constexpr double kLeastGain = 1.1, kLeastGainOfLargeOps = 1.5, kLargeOp = 200e-6;
/// A rehearsal is rough, but not off by the second.
constexpr std::int64_t kFewCalls = 2;
constexpr double kUnlikeWork = 10;

std::string number_text(double value) {
  std::array<char, 32> text{};
  (void)std::snprintf(text.data(), text.size(), value >= 100 && value < 1e15 ? "%.0f" : "%.3g", value);
  return text.data();
}

std::string counted(double count, const char* noun) {
  return number_text(count) + ' ' + noun + (count == 1 ? "" : "s");
}

/// Without the slowest call where there are several: the first finds cold caches and fresh memory.
double seconds_per_call(const Timing& timing) {
  auto time = static_cast<double>(timing.time), calls = static_cast<double>(timing.calls);
  if (timing.calls > 2 && !timing.samples.empty()) {
    time -= static_cast<double>(std::ranges::max(timing.samples));
    --calls;
  }
  return calls > 0 ? std::max(time, 0.0) * kNanosecond / calls : 0;
}

/// Whether the eager calls are too few to average out, and clearly did other work than the first call.
bool has_unlike_calls(const Record& record) {
  if (record.eager.calls > kFewCalls || !record.rehearsal.is_whole) return false;
  const double rehearsed = static_cast<double>(record.rehearsal.time) * kNanosecond;
  const double measured = seconds_per_call(record.eager);
  return std::max(rehearsed, measured) > kUnlikeWork * std::min(rehearsed, measured);
}

const Cause* usual_cause(const Record& record) {
  const auto times = [&](const Cause& cause) {
    return cause.argument.empty() ? 0 : std::ranges::count(record.causes, cause.argument, &Cause::argument);
  };
  return record.causes.size() < 2
             ? nullptr
             : &*std::ranges::max_element(record.causes.begin() + 1, record.causes.end(), {}, times);
}

std::pair<Verdict, std::string> judge(const Record& record, const Advice& advice) {
  const auto traces = static_cast<double>(record.traces);
  const double saved = advice.calls * (advice.eager - advice.graph),
               gain = advice.eager / std::max(advice.graph, kNanosecond);
  const Cause* cause = usual_cause(record);
  if (record.traces > kUsualTraces && cause != nullptr && advice.compile * (traces - 1) / traces > saved / 10) {
    return {Verdict::mend, counted(traces, "trace") + " took " + duration_text(advice.compile) +
                               (cause->argument.empty() ? "" : ", because '" + cause->argument + "' keeps changing") +
                               ": " + cause->reason};
  }
  if (advice.is_by_rehearsal && !record.rehearsal.is_whole) {
    const bool pays = advice.compile < std::max(advice.graph, advice.eager);
    return {pays ? Verdict::keep : Verdict::remove,
            pays ? "its one call takes longer than compiling it" : "it is called too rarely"};
  }
  const double each_op = static_cast<double>(record.rehearsal.time) * kNanosecond /
                         std::max(static_cast<double>(record.rehearsal.ops), 1.0);
  if (each_op > kLargeOp && gain < kLeastGainOfLargeOps) {
    return {Verdict::remove, "it is a few large ops (" + counted(static_cast<double>(record.rehearsal.ops), "op") +
                                 " of about " + duration_text(each_op) + "), which a graph hardly speeds up"};
  }
  if (saved < advice.compile && (gain >= kLeastGain || advice.calls < 3)) {
    return {Verdict::remove, "it is called too rarely: " + counted(advice.calls, "call") + " cannot make up for " +
                                 duration_text(advice.compile) + " of compiling"};
  }
  if (gain < kLeastGain) return {Verdict::remove, "it is no faster as a graph"};
  return {Verdict::keep, "it is " + number_text(gain) + " times as fast, and saves " +
                             duration_text(saved - advice.compile) + " in this run"};
}

}  // namespace

Advice advice_on(const Record& record) {
  Advice advice;
  advice.calls = static_cast<double>(record.graph.calls) + static_cast<double>(record.eager.calls);
  advice.compile = static_cast<double>(record.compile_time) * kNanosecond;
  advice.graph = seconds_per_call(record.graph);
  advice.eager = seconds_per_call(record.eager);
  advice.is_by_rehearsal = record.eager.calls == 0 || has_unlike_calls(record);
  if (advice.is_by_rehearsal) {
    if (!record.graph.samples.empty()) advice.graph = static_cast<double>(record.graph.samples[0]) * kNanosecond;
    advice.eager = static_cast<double>(record.rehearsal.time) * kNanosecond;
  }
  if (advice.eager > advice.graph) advice.break_even = std::ceil(advice.compile / (advice.eager - advice.graph));
  std::tie(advice.verdict, advice.reason) = judge(record, advice);
  return advice;
}

const char* words_for(Verdict verdict) {
  return std::array{"keep it", "remove it", "mend the retracing"}.at(static_cast<std::size_t>(verdict));
}

std::string duration_text(double seconds) {
  if (seconds >= 1) return number_text(seconds) + " s";
  if (seconds >= 1e-3) return number_text(seconds * 1e3) + " ms";
  return seconds >= 1e-6 ? number_text(seconds * 1e6) + " µs" : number_text(seconds * 1e9) + " ns";
}

std::vector<std::pair<std::string, std::string>> figures_of(const Record& record, const Advice& advice) {
  std::string eager = duration_text(advice.eager) + " a call";
  if (advice.is_by_rehearsal)
    eager = (record.rehearsal.is_whole ? "about " : "more than ") + eager + ", by a rehearsal";
  return {{"calls", number_text(advice.calls)},
          {"traces", std::to_string(record.traces)},
          {"compile time", duration_text(advice.compile)},
          {"as a graph", duration_text(advice.graph) + " a call"},
          {"eagerly", eager},
          {"break-even", advice.break_even ? counted(*advice.break_even, "call") : "never"}};
}

std::vector<std::string> causes_of(const Record& record) {
  std::vector<std::string> causes;
  for (const Cause& cause : record.causes) {
    if (&*std::ranges::find(record.causes, cause.reason, &Cause::reason) != &cause) continue;
    const auto times = std::ranges::count(record.causes, cause.reason, &Cause::reason);
    causes.push_back(cause.reason + (times > 1 ? " (" + std::to_string(times) + " times)" : ""));
  }
  constexpr std::size_t kShown = 5;
  if (const std::size_t all = causes.size(); all > kShown + 1) {
    causes.resize(kShown);
    causes.push_back("and " + std::to_string(all - kShown) + " others");
  }
  return causes;
}

}  // namespace graphlift
