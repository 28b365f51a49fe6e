#include "backends/cuda/driver/lifetime.h"

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "backends/cuda/driver/library.h"
#include "backends/cuda/driver/memory.h"

namespace graph::backends::gpu {
namespace {

enum class Stage : std::uint8_t { running, without_libraries, without_driver, forked };

constinit std::atomic<Stage> stage{Stage::running};

void lose_libraries() {
  Stage expected = Stage::running;
  stage.compare_exchange_strong(expected, Stage::without_libraries);
}

void lose_driver() {
  if (stage == Stage::forked) return;
  save_small_tensors();
  stage = Stage::without_driver;
}

}  // namespace

void note_driver_started() {
  (void)std::atexit(lose_driver);
  pthread_atfork(nullptr, nullptr, [] { stage = Stage::forked; });
}

void note_library_started() { (void)std::atexit(lose_libraries); }

bool host_has_taken_over() { return stage.load(std::memory_order_relaxed) != Stage::running; }

void require_driver() {
  const Stage now = stage.load(std::memory_order_relaxed);
  if (now == Stage::forked)
    unavailable("a child of fork cannot reach its parent's GPU; move the tensor to the CPU first");
  if (now == Stage::without_driver)
    unavailable("the driver has shut down as the process exits, and this tensor was too large to save from it");
}

}  // namespace graph::backends::gpu
