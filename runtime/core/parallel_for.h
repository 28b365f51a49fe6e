// Spreads a kernel over the process's one pool of threads. For results that do not depend on the thread count, a
// kernel must compute the same thing for a piece, whichever other pieces come with it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>

namespace graph::parallel {

inline constexpr int kMaxThreads = 256;
inline constexpr std::int64_t kMaxPieces = (std::int64_t{1} << 31) - 1;
/// With fewer pieces than this, a kernel is over before a sleeping thread has woken.
inline constexpr std::int64_t kPiecesWorthWaking = 16;

/// How many threads share a kernel, its caller included: `GRAPH_THREADS`, or else the CPUs that affinity and the
/// container's quota leave this process. Throws `Error` when that variable is not a count.
int thread_count();
/// Overrides it, from 1 to `kMaxThreads`.
void set_thread_count(int count);

/// Does the pieces from `begin` up to `end`.
using Task = void (*)(void* context, std::int64_t begin, std::int64_t end) noexcept;

/// Runs a task on ranges that together hold each of the pieces once, and returns when all are done. Each thread starts
/// on the same part every time, whose data its cache may still hold. The caller works alone while another kernel has
/// the pool, so kernels may nest. A kernel of a few microseconds `is_brief`: only a run of those wakes a thread.
void run_pieces(std::int64_t pieces, Task task, void* context, bool is_brief = false) noexcept;

/// Calls `body(begin, end)`, on any thread, for ranges that cover [0, `count`) and start at multiples of `grain`.
/// A grain should be some microseconds of work. Passes on the first exception.
template <class Body>
void parallel_for(std::int64_t count, std::int64_t grain, const Body& body) {
  if (count < 2 * grain || thread_count() == 1) {
    if (count > 0) body(std::int64_t{0}, count);
    return;
  }
  struct Work {
    const Body& body;
    std::int64_t count, piece;
    std::atomic<bool> has_failed{false};
    std::exception_ptr failure{};
  } work{body, count, grain * (count / grain / kMaxPieces + 1)};
  const Task task = [](void* context, std::int64_t begin, std::int64_t end) noexcept {
    Work& shared = *static_cast<Work*>(context);
    try {
      shared.body(begin * shared.piece, std::min(end * shared.piece, shared.count));
    } catch (...) {
      if (!shared.has_failed.exchange(true)) shared.failure = std::current_exception();
    }
  };
  const std::int64_t pieces = (count + work.piece - 1) / work.piece;
  run_pieces(pieces, task, &work, pieces < kPiecesWorthWaking);
  if (work.failure) std::rethrow_exception(work.failure);
}

}  // namespace graph::parallel
