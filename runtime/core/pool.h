#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "core/governor.h"
#include "core/parallel_for.h"

// UBSan would look for a task's type in the bytes before its code, which the JIT may not have mapped.
#if defined(__clang__)
#define GRAPHLIFT_CALLS_GENERATED_CODE [[clang::no_sanitize("function")]]
#else
#define GRAPHLIFT_CALLS_GENERATED_CODE
#endif

namespace graph::parallel {

/// Threads that help whoever runs a kernel. They start on first use and never end, so a pool is never destroyed.
///
/// Each thread has a share of the pieces, takes from its front, and then takes from the backs of the others. So a
/// caller never waits for a thread that is asleep or has no CPU, unless that is in the middle of a piece.
class Pool {
 public:
  /// As `run_pieces`, on at most this many threads.
  void run(int threads, std::int64_t pieces, Task task, void* context, bool is_brief) noexcept;

 private:
  using Clock = std::chrono::steady_clock;
  /// Keeps what different threads write out of one cache line, and out of the pair that is fetched with it.
  static constexpr std::size_t kApart = 128;

  struct Job {
    Task task = nullptr;
    void* context = nullptr;
    unsigned float_mode = 0;
  };

  struct alignas(kApart) Share {
    /// The first piece that nobody has taken in the low half, and the end in the high half.
    std::atomic<std::uint64_t> range{0};
    /// Only a thread that holds pieces of the share may read this.
    Job job;
    std::atomic<int> sharers{0};
    std::atomic<bool> is_asleep{false};
    std::mutex mutex;
    std::condition_variable wake_up;
  };

  bool is_worth_sharing(Clock::time_point now, bool is_brief);
  int start_threads(int wanted) noexcept;
  void serve(int self);
  std::int64_t work(int self);
  void wait_for_helpers(std::int64_t pieces, Clock::time_point start);

  std::array<Share, kMaxThreads> shares_;
  alignas(kApart) std::atomic<std::int64_t> done_by_helpers_{0};
  alignas(kApart) std::atomic<bool> is_in_use_{false};
  // These belong to the caller that has the pool.
  int threads_ = 1;
  std::int64_t left_to_helpers_ = 0;
  Governor governor_;
  Clock::time_point alone_until_;
  Clock::time_point last_start_;
  int run_length_ = 0;  ///< How many kernels have come in quick succession.
};

}  // namespace graph::parallel
