#include "core/parallel_for.h"

#include <pthread.h>

#include <charconv>
#include <cstdlib>
#include <new>
#include <string>
#include <string_view>

#include "core/cpus.h"
#include "core/pool.h"
#include "graph/error.hpp"

namespace graph::parallel {
namespace {

std::atomic<int> chosen_count{0};
std::atomic<Pool*> current_pool{nullptr};

/// The child of a `fork` has none of its parent's threads, so it starts a pool of its own.
[[gnu::constructor]] void watch_forks() {
  pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });
}

int count_from_environment() {
  const char* setting = std::getenv("GRAPH_THREADS");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty()) return available_cpus();
  int count = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (failure != std::errc() || end != text.data() + text.size() || count < 1) {
    throw Error("GRAPH_THREADS is '" + std::string(text) + "', but must be a number of threads, 1 or more");
  }
  return count;
}

/// Null when memory has run out.
Pool* shared_pool() {
  Pool* pool = current_pool.load(std::memory_order_acquire);
  if (pool != nullptr) return pool;
  Pool* made = new (std::nothrow) Pool;
  if (current_pool.compare_exchange_strong(pool, made)) return made;
  delete made;
  return pool;
}

}  // namespace

int thread_count() {
  if (chosen_count.load(std::memory_order_relaxed) == 0) set_thread_count(count_from_environment());
  return chosen_count.load(std::memory_order_relaxed);
}

void set_thread_count(int count) { chosen_count = std::clamp(count, 1, kMaxThreads); }

GRAPHLIFT_CALLS_GENERATED_CODE void run_pieces(std::int64_t pieces, Task task, void* context, bool is_brief) noexcept {
  int threads = 1;
  try {
    threads = thread_count();
  } catch (const std::exception&) {
    // Callers that can throw have asked before, and reported it.
    threads = 1;
  }
  Pool* pool = threads > 1 && pieces > 1 ? shared_pool() : nullptr;
  pool != nullptr ? pool->run(threads, pieces, task, context, is_brief) : task(context, 0, pieces);
}

}  // namespace graph::parallel
