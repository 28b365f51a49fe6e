// The warning for a loop whose unrolling makes a first call slow.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>

#include "ir/graph.h"

namespace graph::trace {

/// Watches the attempts at one trace. Each loop is warned of once in a process.
class UnrollingWatch {
 public:
  using Clock = std::chrono::steady_clock;

  /// `reason` starts with the line that needs the host.
  void note_reason(std::uint64_t loop, std::string reason) { reasons_[loop] = std::move(reason); }
  void start_attempt() { loops_.clear(); }
  /// A trip has added `values` to the graph, and the loop has been unrolling since `began`.
  void note_trip(std::uint64_t loop, const ir::Location& location, std::size_t values, Clock::time_point began);
  /// Compiling usually takes longer than tracing. That is laid to a long loop that made most of the graph's values.
  void note_compiled(std::size_t values) const;

 private:
  struct Unrolled {
    ir::Location location;
    std::size_t trips = 0, values = 0;
  };

  void warn(std::uint64_t loop) const;

  Clock::time_point began_ = Clock::now();
  bool is_reported_ = false;
  std::unordered_map<std::uint64_t, std::string> reasons_;
  std::unordered_map<std::uint64_t, Unrolled> loops_;
};

}  // namespace graph::trace
