#include "core/pool.h"

#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

namespace graph::parallel {
namespace {

using namespace std::chrono_literals;

/// A waiting thread spins, then offers its CPU to others between looks, and at last sleeps.
constexpr auto kSpinTime = 30us;
constexpr auto kAwakeTime = 300us;
constexpr int kSpinsPerLook = 32;
/// A wait this long, and longer than the caller's own part, means that a helper lost its CPU to another program.
/// Kernels then run alone for some multiple of it, which bounds the share of time that is lost to waiting.
constexpr auto kStall = 500us;
constexpr int kAloneTimePerStall = 16;
constexpr std::chrono::steady_clock::duration kMaxAloneTime = 250ms;
/// Waking a thread costs more than a brief kernel gains, unless many more follow it.
constexpr auto kGapInRun = 100us;
constexpr int kRunWorthWaking = 8;

// Helpers round, and flush denormals, as their caller does.
#if defined(__x86_64__)
void relax() { __builtin_ia32_pause(); }
unsigned float_mode() { return __builtin_ia32_stmxcsr() & ~0x3fU; }
void set_float_mode(unsigned mode) {
  if (mode != float_mode()) __builtin_ia32_ldmxcsr(mode);
}
#else
void relax() {}
unsigned float_mode() { return 0; }
void set_float_mode(unsigned /*mode*/) {}
#endif

constexpr std::uint64_t range_of(std::int64_t begin, std::int64_t end) {
  return static_cast<std::uint64_t>(end) << 32 | static_cast<std::uint64_t>(begin);
}
constexpr std::int64_t begin_of(std::uint64_t range) { return static_cast<std::uint32_t>(range); }
constexpr std::int64_t end_of(std::uint64_t range) { return static_cast<std::int64_t>(range >> 32); }
constexpr bool is_empty(std::uint64_t range) { return begin_of(range) == end_of(range); }

/// Takes half of what is left, from one end. Empty when nothing is.
std::uint64_t take(std::atomic<std::uint64_t>& share, bool from_front) {
  std::uint64_t range = share.load(std::memory_order_relaxed);
  while (!is_empty(range)) {
    const std::int64_t half = (end_of(range) - begin_of(range) + 1) / 2;
    const std::int64_t cut = from_front ? begin_of(range) + half : end_of(range) - half;
    const std::uint64_t front = range_of(begin_of(range), cut);
    const std::uint64_t back = range_of(cut, end_of(range));
    if (share.compare_exchange_weak(range, from_front ? back : front)) return from_front ? front : back;
  }
  return range;
}

/// Returns false when it is time to sleep.
template <class Condition>
bool await(const Condition& holds) {
  using Clock = std::chrono::steady_clock;
  for (Clock::time_point start;;) {
    for (int spin = 0; spin < kSpinsPerLook; ++spin) {
      if (holds()) return true;
      relax();
    }
    const Clock::time_point now = Clock::now();
    if (start == Clock::time_point()) start = now;
    if (now - start > kAwakeTime) return false;
    if (now - start > kSpinTime) std::this_thread::yield();
  }
}

}  // namespace

GRAPHLIFT_CALLS_GENERATED_CODE void Pool::run(int threads, std::int64_t pieces, Task task, void* context,
                                              bool is_brief) noexcept {
  if (is_in_use_.exchange(true, std::memory_order_acquire)) return task(context, 0, pieces);
  const Clock::time_point start = Clock::now();
  const bool shares = is_worth_sharing(start, is_brief) &&
                      (!is_brief || governor_.shares(reinterpret_cast<std::uintptr_t>(task), pieces, start));
  const int sharers = shares ? start_threads(static_cast<int>(std::min<std::int64_t>(threads, pieces))) : 1;
  if (sharers == 1) {
    task(context, 0, pieces);
  } else {
    const Job job{task, context, float_mode()};
    for (int thread = sharers; thread-- > 0;) {
      Share& share = shares_[thread];
      share.job = job;
      share.sharers.store(sharers, std::memory_order_relaxed);
      share.range = range_of(pieces * thread / sharers, pieces * (thread + 1) / sharers);
      if (share.is_asleep && share.is_asleep.exchange(false)) {
        // Once the lock is free, the helper is really waiting.
        share.mutex.lock();
        share.mutex.unlock();
        share.wake_up.notify_one();
      }
    }
    wait_for_helpers(pieces - work(0), start);
  }
  is_in_use_.store(false, std::memory_order_release);
}

bool Pool::is_worth_sharing(Clock::time_point now, bool is_brief) {
  run_length_ = now - std::exchange(last_start_, now) < kGapInRun ? std::min(run_length_ + 1, kRunWorthWaking) : 0;
  if (now < alone_until_) return false;
  return !is_brief || run_length_ == kRunWorthWaking || (threads_ > 1 && !shares_[1].is_asleep);
}

/// Returns how many there are to use, which is fewer where the system allows no more.
int Pool::start_threads(int wanted) noexcept {
  if (threads_ >= wanted) return wanted;
  // The program's signals are not for these threads, which inherit this mask.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    for (; threads_ < wanted; ++threads_) std::thread(&Pool::serve, this, threads_).detach();
  } catch (const std::exception&) {
    alone_until_ = Clock::now() + kMaxAloneTime;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return threads_;
}

void Pool::serve(int self) {
  pthread_setname_np(pthread_self(), "graphlift");
  Share& share = shares_[self];
  const auto has_work = [&] { return !is_empty(share.range); };
  for (;;) {
    if (await(has_work)) {
      done_by_helpers_.fetch_add(work(self), std::memory_order_release);
      continue;
    }
    std::unique_lock lock(share.mutex);
    share.is_asleep = true;
    if (has_work()) share.is_asleep = false;
    share.wake_up.wait(lock, [&] { return !share.is_asleep; });
  }
}

/// Returns how many pieces it did. A kernel cannot end before those are reported, so all are of one kernel.
GRAPHLIFT_CALLS_GENERATED_CODE std::int64_t Pool::work(int self) {
  std::int64_t done = 0;
  const int sharers = shares_[self].sharers.load(std::memory_order_relaxed);
  for (int turn = 0; turn < sharers; ++turn) {
    Share& share = shares_[self + turn < sharers ? self + turn : self + turn - sharers];
    for (std::uint64_t range = 0; !is_empty(range = take(share.range, turn == 0));) {
      if (self != 0 && done == 0) set_float_mode(share.job.float_mode);
      share.job.task(share.job.context, begin_of(range), end_of(range));
      done += end_of(range) - begin_of(range);
    }
  }
  return done;
}

void Pool::wait_for_helpers(std::int64_t pieces, Clock::time_point start) {
  left_to_helpers_ += pieces;
  const auto are_done = [&] { return done_by_helpers_.load(std::memory_order_acquire) == left_to_helpers_; };
  if (await(are_done)) return;
  const Clock::time_point waiting_since = Clock::now() - kAwakeTime;
  // Sleeping frees this CPU for the helper that lacks one.
  while (!are_done()) std::this_thread::sleep_for(kSpinTime);
  const Clock::time_point now = Clock::now();
  const Clock::duration waited = now - waiting_since;
  if (waited > kStall && waited > waiting_since - start) {
    alone_until_ = now + std::min(waited * kAloneTimePerStall, kMaxAloneTime);
  }
}

}  // namespace graph::parallel
