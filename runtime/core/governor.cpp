#include "core/governor.h"

#include <algorithm>

namespace graph::parallel {
namespace {

using namespace std::chrono_literals;
using Clock = Governor::Clock;

/// Long enough for a helper to wake or fall asleep, and for the caches to fill.
constexpr Clock::duration kShortestLap = 300us;
/// After this the loop is taken to have ended.
constexpr Clock::duration kLongestLap = 5ms;
constexpr Clock::duration kShortestPause = 8ms, kLongestPause = 256ms;
/// One lap may be slow by chance, so it takes this many trials to change the choice.
constexpr int kTrialsToChange = 2;
constexpr double kLeastGain = 1.03;

}  // namespace

bool Governor::shares(std::uintptr_t kernel, std::int64_t pieces, Clock::time_point now) {
  if (phase_ == Phase::settled) {
    if (now < next_trial_) return prefers_sharing_;
    phase_ = Phase::timing_usual;
    first_kernel_ = kernel;
    lap_start_ = now;
    lap_pieces_ = 0;
  } else if (now - lap_start_ > kLongestLap) {
    if (++broken_trials_ > kTrialsToChange) prefers_sharing_ = true;
    settle(now, phase_ == Phase::timing_usual ? Clock::duration() : 4 * kShortestPause);
  } else if (kernel == first_kernel_ && now - lap_start_ >= kShortestLap) {
    end_lap(now);
  }
  lap_pieces_ += pieces;
  return prefers_sharing_ == (phase_ == Phase::settled || phase_ == Phase::timing_usual);
}

void Governor::end_lap(Clock::time_point now) {
  const double rate = static_cast<double>(lap_pieces_) / static_cast<double>((now - lap_start_).count());
  lap_start_ = now;
  lap_pieces_ = 0;
  if (phase_ == Phase::timing_usual) usual_rate_ = rate;
  if (phase_ != Phase::timing_other) {
    phase_ = phase_ == Phase::timing_usual ? Phase::warming_other : Phase::timing_other;
    return;
  }
  broken_trials_ = 0;
  losses_ = rate > kLeastGain * usual_rate_ ? losses_ + 1 : 0;
  if (losses_ == 0) {
    pause_ = std::clamp(2 * pause_, kShortestPause, kLongestPause);
  } else if (losses_ == kTrialsToChange) {
    prefers_sharing_ = !prefers_sharing_;
    losses_ = 0;
    pause_ = kShortestPause;
  }
  settle(now, losses_ == 0 ? pause_ : kShortestLap);
}

void Governor::settle(Clock::time_point now, Clock::duration pause) {
  phase_ = Phase::settled;
  next_trial_ = now + pause;
}

}  // namespace graph::parallel
