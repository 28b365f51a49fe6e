// What this machine can do at best, on one thread and on all: the bounds for the workloads. Prints a Markdown table.
// compare.py builds it with the flags of handwritten.cpp.
#include <algorithm>
#include <array>
#include <barrier>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

namespace {

#if defined(__AVX512F__)
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif
using Floats [[gnu::vector_size(kVectorBytes)]] = float;
using Doubles [[gnu::vector_size(kVectorBytes)]] = double;

/// Enough independent sums to hide the latency of each.
constexpr std::size_t kChains = 12;
constexpr int kRounds = 9;

template <class Vector>
void keep(const Vector (&sums)[kChains]) {
  Vector total{};
  for (const Vector& sum : sums) total += sum;
  [[maybe_unused]] const volatile Vector sink = total;
}

/// Returns the operations done.
template <class Vector>
double multiply_and_add() {
  constexpr int kSteps = 4'000'000;
  const volatile Vector unknown = Vector{} + 0.5F;
  const Vector factor = unknown;
  Vector sums[kChains];
  for (Vector& sum : sums) sum = unknown;
  for (int step = 0; step < kSteps; ++step) {
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
  keep(sums);
  return 2.0 * kSteps * kChains * sizeof factor / sizeof factor[0];
}

/// Returns the bytes read.
template <std::size_t kBytes>
double read_memory() {
  constexpr std::size_t kPasses = (std::size_t{256} << 20) / kBytes;
  thread_local const std::vector<Floats> kData(kBytes / kVectorBytes / kChains * kChains, Floats{} + 1);
  Floats sums[kChains] = {};
  for (std::size_t pass = 0; pass < kPasses; ++pass) {
    const Floats* volatile unknown = kData.data();
    for (const Floats *at = unknown, *end = at + kData.size(); at != end; at += kChains) {
      for (std::size_t chain = 0; chain < kChains; ++chain) sums[chain] += at[chain];
    }
  }
  keep(sums);
  return static_cast<double>(kPasses * kData.size() * kVectorBytes);
}

/// In billions a second, over all threads, in the best round.
double rate(double (*work)(), unsigned threads) {
  using Clock = std::chrono::steady_clock;
  std::barrier together(threads);
  std::vector<double> rates(threads);
  const auto measure = [&](double& best) {
    for (int round = 0; round < kRounds; ++round) {
      together.arrive_and_wait();
      const Clock::time_point start = Clock::now();
      const double amount = work() * threads;
      together.arrive_and_wait();
      best = std::max(best, amount / std::chrono::duration<double, std::nano>(Clock::now() - start).count());
    }
  };
  std::vector<std::thread> running;
  for (double& best : rates) running.emplace_back(measure, std::ref(best));
  for (std::thread& thread : running) thread.join();
  return std::ranges::min(rates);
}

}  // namespace

int main() {
  const unsigned threads = std::max(1U, std::thread::hardware_concurrency());
  std::printf("| Peak | One thread | %u threads |\n| :-- | --: | --: |\n", threads);
  const auto row = [&](const char* title, double (*work)(), const char* unit) {
    std::printf("| %s | %.0f %s | %.0f %s |\n", title, rate(work, 1), unit, rate(work, threads), unit);
  };
  row("`f32` multiply-add", multiply_and_add<Floats>, "GFLOP/s");
  row("`f64` multiply-add", multiply_and_add<Doubles>, "GFLOP/s");
  row("Reading 256 kB a thread", read_memory<256 << 10>, "GB/s");
  row("Reading 4 MB a thread", read_memory<4 << 20>, "GB/s");
  row("Reading 256 MB a thread", read_memory<256 << 20>, "GB/s");
}
