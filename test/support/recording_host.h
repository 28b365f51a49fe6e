// Runs a compiled graph and keeps everything that can be seen of the run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "backends/backend.h"

namespace graph::test {

struct Event {
  ir::Op op = ir::Op::print;
  int line = 0;
  std::vector<ir::Array> values;
};

struct Outcome {
  bool finished = false;
  std::vector<ir::Array> results;
  std::vector<Event> events;
};

class RecordingHost final : public backends::Host {
 public:
  /// Ends the run at a failed check, or once it has recorded `limit` events.
  explicit RecordingHost(std::vector<Event>& events, std::size_t limit) : events_(events), limit_(limit) {}

  /// A host call gives back its last values, as many as it has results.
  bool perform(const ir::Node& node, std::span<const ir::Array> values,
               std::span<ir::Array> results) noexcept override {
    std::ranges::copy(values.last(results.size()), results.begin());
    events_.push_back({node.op, node.location.line, {values.begin(), values.end()}});
    return node.op != ir::Op::check && events_.size() < limit_;
  }

 private:
  std::vector<Event>& events_;
  std::size_t limit_;
};

inline Outcome run_recorded(const backends::Executable& executable, const std::vector<ir::Array>& inputs,
                            std::size_t result_count,
                            std::size_t event_limit = std::numeric_limits<std::size_t>::max()) {
  std::vector<ir::Array> shared = inputs;
  Outcome outcome;
  outcome.results.resize(result_count);
  RecordingHost host(outcome.events, event_limit);
  outcome.finished = executable.run(shared, outcome.results, host);
  return outcome;
}

}  // namespace graph::test
