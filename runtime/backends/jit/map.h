#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "backends/backend.h"
#include "plan/plan.h"

namespace graph::backends::jit {

/// Runs one `map` node. Its graph is compiled at the first run, since most loops never have enough trips.
class Map {
 public:
  explicit Map(const ir::Node& node) : node_(node) {}

  /// Takes what `call_back` does.
  void run(const plan::Plan& plan, void* const* values);

 private:
  const ir::Node& node_;
  std::once_flag compiled_;
  std::unique_ptr<Executable> piece_;
  /// Of the last run. It decides whether to wake threads, and to fill optional rows.
  std::atomic<double> seconds_per_row_{1};
};

}  // namespace graph::backends::jit
