// These run on the back end that GRAPH_BACKEND names, and only when asked for: trace_test "[memory]"
#include <malloc.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <graph/graph.hpp>

#include "backends/backend.h"
#include "core/block_cache.h"
#include "support/catch.h"

using graph::Tensor;

Tensor calls = graph::zeros({4}, graph::i32);

[[graph::function]] Tensor counted(const Tensor& x, int step) {
  if (x[0] > 0) calls += step;
  return x + 1;
}
/// The host needs the shape, so each takes a trace.
[[graph::function]] Tensor reshaped(const Tensor& x) {
  const graph::Shape shape = x.shape();
  return x * graph::full(shape, 2);
}

namespace {

struct Usage {
  std::int64_t heap = 0;
  std::int64_t resident = 0;  ///< Machine code is here, and not on the heap.
};

/// Without the freed blocks that are kept for reuse, which have a bound of their own.
Usage usage() {
  graph::detail::release_kept_blocks();
  malloc_trim(0);
  std::int64_t mapped = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  REQUIRE(resident > 0);
  return {static_cast<std::int64_t>(mallinfo2().uordblks), resident * sysconf(_SC_PAGESIZE)};
}

/// Runs `step` on each number up to `count`. Those after the first `warming` must take no more memory.
template <class Step>
void check_flat(int warming, int count, const Step& step) {
  for (int i = 0; i < warming; ++i) step(i);
  const Usage before = usage();
  for (int i = warming; i < count; ++i) step(i);
  const Usage after = usage();
  CHECK(after.heap - before.heap < 64 << 10);
  CHECK(after.resident - before.resident < 1 << 20);
}

void check_shapes(int count) {
  int wrong = 0;
  check_flat(400, count, [&](int i) {
    const Tensor x = graph::ones({1 + i % 20, 1 + i / 20 % 20, 1 + i / 400});
    if (sum(reshaped(x)).item<std::int64_t>() != 2 * x.size()) ++wrong;
  });
  CHECK(wrong == 0);
}

TEST_CASE("a million calls leave memory flat", "[.][memory]") {
  constexpr int kCalls = 1'000'000;
  const Tensor x = graph::ones({16});
  check_flat(1000, kCalls, [&](int i) { counted(x, i % 2); });
  CHECK(calls[0].item<int>() == kCalls / 2);
}

TEST_CASE("ever new shapes leave memory flat", "[.][memory]") {
  check_shapes(graph::backends::default_backend().name() == "jit" ? 1200 : 10'000);
}

TEST_CASE("an eager loop under jvp leaves memory flat", "[.][memory]") {
  constexpr int kTrips = 20'000;
  const auto f = [](Tensor x) {
    Tensor total = 0.0;
    check_flat(100, kTrips, [&](int i) {
      x = reshape(reshape(x, {2, 8}), {16});
      x[i % 16] = -x[i % 16];
      total += sum(x * x);
    });
    return total;
  };
  const Tensor ones = graph::ones({16}, graph::f64);
  CHECK(graph::jvp(f, ones, ones).second.item<double>() == 32 * kTrips);
}

TEST_CASE("freed tensors of ever new sizes are kept only up to a bound", "[.][memory]") {
  for (std::int64_t size = 1 << 18; size < 2 << 20; size += 1 << 16) graph::zeros({size});
  CHECK(graph::detail::release_kept_blocks() <= graph::detail::kMostBytesKeptByThread);
}

TEST_CASE("10,000 shapes leave memory flat on any back end", "[.][memory][long]") { check_shapes(10'000); }

}  // namespace
