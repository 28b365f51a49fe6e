// Which way a call of a graph function goes: to its graph, to its eager body, or to a profile that decides.
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "call/cache.h"
#include "call/capture.h"
#include "core/raise.h"
#include "graph/function.hpp"
#include "graph/staging/dispatch.hpp"
#include "operands/recorder.h"
#include "profile/profiled_call.h"
#include "transforms/tape.h"

namespace graph {
namespace {

enum class Mode : std::uint8_t { unread, graph, profiled, eager };

constinit std::atomic<Mode> mode{Mode::unread};

Mode mode_for(bool eagerly) {
  if (eagerly) return Mode::eager;
  return profile::is_profiling() ? Mode::profiled : Mode::graph;
}

Mode current_mode() {
  Mode known = mode.load(std::memory_order_relaxed);
  if (known != Mode::unread) return known;
  const char* setting = std::getenv("GRAPH_EAGER");
  const std::string_view value = setting != nullptr ? setting : "";
  if (!value.empty() && value != "0" && value != "1") detail::raise("GRAPH_EAGER must be 0 or 1, not '", value, "'");
  mode.compare_exchange_strong(known, mode_for(value == "1"), std::memory_order_relaxed);
  return mode.load(std::memory_order_relaxed);
}

}  // namespace

void run_eagerly(bool eagerly) {
  current_mode();  // A wrong `GRAPH_EAGER` must not pass unnoticed.
  mode.store(mode_for(eagerly), std::memory_order_relaxed);
}

constinit thread_local trace::Capture* trace::capture = nullptr;

namespace staging {

Visit::Visit(const Function& function) {
  if (detail::recorder != nullptr || ops::interceptor != nullptr || mode.load(std::memory_order_relaxed) != Mode::graph)
    begin(function);
}

[[gnu::noinline]] void Visit::begin(const Function& function) {
  // What a trace runs unconverted, as a pure function or a memberwise copy, calls plain code.
  runs_graph_ = detail::recorder == nullptr;
  if (!runs_graph_ || trace::capture != nullptr) return;
  const Mode way = current_mode();
  // Only a tape with nothing below it can follow a graph's run.
  const autodiff::Transform* top = autodiff::Transform::top();
  runs_graph_ = way != Mode::eager && (top == nullptr || (top == autodiff::Tape::current() && top->below() == nullptr));
  if (runs_graph_ && top != nullptr) runs_graph_ = !const_cast<Function&>(function).cache().is_list_step();
  if (way != Mode::profiled || !runs_graph_) return;
  if (ProfiledCall::current == nullptr) profiled_ = new ProfiledCall(function);
  runs_graph_ = ProfiledCall::current->runs_graph;
}

void Visit::end() noexcept { delete profiled_; }

void fail_to_enter(const Function& function) {
  detail::raise(function.definition.file, ':', function.definition.line, ": ", function.definition.name,
                " is given a lambda by a helper of graph functions, which is running eagerly; annotate that helper");
}

}  // namespace staging
}  // namespace graph
