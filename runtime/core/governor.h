#pragma once

#include <chrono>
#include <cstdint>

namespace graph::parallel {

/// Decides by measurement whether brief kernels are shared among threads.
///
/// Sharing them loses when their data moves between the cores' caches, as when a loop writes a boundary column between
/// two stencils. That depends on the whole loop and on the CPU, so now and then this times a *lap* each way. A lap ends
/// at the kernel that it started with, and so holds whole trips of the loop.
class Governor {
 public:
  using Clock = std::chrono::steady_clock;

  /// Is called as each brief kernel starts. `kernel` tells it from others.
  bool shares(std::uintptr_t kernel, std::int64_t pieces, Clock::time_point now);

 private:
  enum class Phase : std::uint8_t { settled, timing_usual, warming_other, timing_other };

  void end_lap(Clock::time_point now);
  void settle(Clock::time_point now, Clock::duration pause);

  bool prefers_sharing_ = true;
  Phase phase_ = Phase::settled;
  Clock::time_point next_trial_;
  Clock::duration pause_{};  ///< Between trials. It grows while they confirm the choice.
  int losses_ = 0;           ///< Of the usual way, in a row.
  int broken_trials_ = 0;    ///< In a row.
  std::uintptr_t first_kernel_ = 0;
  Clock::time_point lap_start_;
  std::int64_t lap_pieces_ = 0;
  double usual_rate_ = 0;
};

}  // namespace graph::parallel
