#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "call/mismatch.h"
#include "call/traced_call.h"

/// One graph function's traces. Any number of threads may use it at once.
struct graph::staging::Function::Cache {
 public:
  static constexpr std::size_t kCapacity = 256;
  static constexpr std::size_t kMaxResidents = 16;
  static constexpr std::size_t kTracesBeforeWarning = 16;

  struct Statistics {
    std::uint64_t calls = 0, traces = 0, nodes = 0;
    std::string backend;
    backends::Route route;
  };

  explicit Cache(const Definition& function);

  /// The most recently used trace, if it serves the call and can be run directly. It lives for good.
  const trace::DirectCall* find_direct(std::span<const Root> arguments);

  /// The trace that serves the call, made now if there is none. Leaves `signature` holding that trace's leaves. The
  /// trace lives for as long as `owner` is left alone.
  const trace::TracedCall& find_or_trace(std::span<const Root> arguments, const trace::Twin& twin,
                                         trace::Signature& signature, std::shared_ptr<const trace::TracedCall>& owner);

  /// Compiles this function for a back end other than the default one. Call it before the function is.
  void use_backend(backends::Backend& backend) { backend_ = &backend; }

  /// As the most recently used trace says.
  bool is_list_step() const { return is_list_step_.load(std::memory_order_relaxed); }

  /// Kept here, since the report may be written after the function's library is unloaded.
  const std::string& name() const { return name_; }
  Statistics statistics() const;

 private:
  std::shared_ptr<const trace::TracedCall> search_or_trace(std::span<const Root> arguments, trace::Twin twin,
                                                           trace::Signature& signature);
  /// Lets later calls try the most recently used trace without the lock, if it can be one of the residents.
  void publish_front();
  /// Among the traces with open sizes, or among the others.
  std::shared_ptr<const trace::TracedCall> find(std::span<const Root> arguments, trace::Signature& signature,
                                                bool open);
  void warn_of_retracing() const;
  void count_call() {
    if (counts_calls_) calls_.fetch_add(1, std::memory_order_relaxed);
  }

  const Definition function_;
  const std::string name_;
  const bool counts_calls_;  ///< Only for a report, since threads would contend for the count.
  backends::Backend* backend_ = nullptr;

  std::atomic<std::uint64_t> calls_{0};
  std::atomic<const trace::TracedCall*> published_{nullptr};
  std::atomic<bool> is_list_step_{false};

  mutable std::mutex mutex_;
  /// A call may be using any trace that was ever published, so these are never freed.
  std::vector<std::shared_ptr<const trace::TracedCall>> residents_;
  std::vector<std::shared_ptr<const trace::TracedCall>> traces_;  ///< The most recently used first.
  Statistics statistics_;
  trace::Repeats repeats_;

  std::mutex tracing_;          ///< So that threads that race to one trace make it once. It guards the rest.
  std::uint64_t attempts_ = 0;  ///< Traces begun, those that failed included.
  std::vector<trace::Mismatch> mismatches_;   ///< Behind the traces that lead up to the warning.
  std::vector<trace::OpenSize> fixed_sizes_;  ///< Those that a trace could not leave open.
  trace::BoundHistory bounds_;
};
