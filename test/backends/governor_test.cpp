#include "core/governor.h"

#include <chrono>

#include "support/catch.h"

namespace graph::parallel {
namespace {

using namespace std::chrono_literals;
using Clock = Governor::Clock;

/// A loop of three kernels, on a clock of its own.
struct Simulation {
  /// Returns the time that it took, as a multiple of the least possible.
  double run(Clock::duration shared, Clock::duration alone) {
    constexpr int kTrips = 100'000;
    const Clock::time_point start = now;
    for (int trip = 0; trip < kTrips; ++trip) {
      for (int kernel = 1; kernel <= 3; ++kernel) now += kernel * (governor.shares(kernel, 4, now) ? shared : alone);
    }
    return std::chrono::duration<double>(now - start) / (6 * kTrips * std::min(shared, alone));
  }

  Governor governor;
  Clock::time_point now{1h};
};

TEST_CASE_METHOD(Simulation, "brief kernels are shared only while that is quicker") {
  CHECK(run(1us, 2us) < 1.02);
  CHECK(run(10us, 2us) < 1.2);
  CHECK(run(10us, 2us) < 1.02);
  CHECK(run(1us, 2us) < 1.25);
  CHECK(run(1us, 2us) < 1.02);
}

TEST_CASE_METHOD(Simulation, "kernels that never recur are shared again") {
  run(10us, 2us);
  for (std::uintptr_t kernel = 10; kernel < 100'000; ++kernel) governor.shares(kernel, 4, now += 10us);
  CHECK(governor.shares(0, 4, now));
}

}  // namespace
}  // namespace graph::parallel
