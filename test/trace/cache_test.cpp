#include "call/cache.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <graph/graph.hpp>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "support/catch.h"
#include "trace/captured_log.h"

using graph::ones;
using graph::Tensor;
using graph::testing::CapturedLog;
using Lines = std::vector<std::string>;

constexpr int kCapacity = graph::staging::Function::Cache::kCapacity;

/// The host needs the size, so each size takes a trace.
Tensor count(const Tensor& x) {
  const graph::Shape shape = x.shape();
  return sum(ones(shape));
}

[[graph::function]] Tensor bounded(const Tensor& x) { return count(x); }
[[graph::function]] Tensor scaled(const Tensor& x, int factor) { return x * factor; }
[[graph::function]] Tensor batched(const Tensor& weights, const Tensor& batch) { return count(weights) + count(batch); }
[[graph::function]] Tensor padded(int margin, int length) { return ones({margin + length}); }
[[graph::function]] Tensor crowded(const Tensor& x) { return count(x); }
[[graph::function]] Tensor contested(Tensor x) {
  while (x > 1) x /= 2;
  return x;
}

namespace {

/// Runs `work(thread)` on threads that start together. Returns how many of them returned false.
template <class Work>
int failures_in_race(int racers, const Work& work) {
  std::latch start(racers);
  std::atomic<int> failures = 0;
  std::vector<std::thread> threads;
  for (int thread = 0; thread < racers; ++thread) {
    threads.emplace_back([&, thread] {
      start.arrive_and_wait();
      if (!work(thread)) ++failures;
    });
  }
  for (std::thread& thread : threads) thread.join();
  return failures;
}

TEST_CASE("a full cache evicts the trace that was used least recently") {
  const CapturedLog log;
  const auto call = [](int length) { REQUIRE(bounded(ones({length})).item<int>() == length); };
  const auto is_traced = [&](int length) {
    const std::size_t before = log.reasons("bounded").size();
    call(length);
    return log.reasons("bounded").size() > before;
  };
  for (int length = 1; length <= kCapacity; ++length) call(length);
  CHECK_FALSE(is_traced(1));
  CHECK(is_traced(kCapacity + 1));
  CHECK_FALSE(is_traced(1));
  CHECK_FALSE(is_traced(3));
  CHECK(is_traced(2));
}

TEST_CASE("a number that the host does not need costs no trace") {
  const CapturedLog log;
  for (int factor = -20; factor < 20; ++factor) CHECK(scaled(ones({}), factor).item<int>() == factor);
  CHECK(log.reasons("scaled") == Lines{"first call"});
}

TEST_CASE("repeated retracing warns once, of the argument that changes most") {
  const CapturedLog log("0");
  for (int length = 1; length <= 15; ++length) batched(ones({1}), ones({length}));
  CHECK(log.text().empty());
  for (int length = 2; length <= 30; ++length) batched(ones({length}), ones({15}));
  CHECK(log.after(": warning: ") ==
        Lines{"batched has been traced 16 times, and 'batch' keeps changing: 'batch' changed from f32[1] to f32[2]"});
  CHECK_THAT(log.text(), Catch::Matchers::ContainsSubstring("cache_test.cpp:"));
}

TEST_CASE("the warning names the number that changes, and not one that is used with it") {
  const CapturedLog log("0");
  for (int length = 1; length <= 20; ++length) CHECK(padded(2, length).size() == 2 + length);
  CHECK(log.after(": warning: ") ==
        Lines{"padded has been traced 16 times, and 'length' keeps changing: the host needs the value of 'length', "
              "which changed from 1 to 2; pass it as a tensor if you can"});
}

TEST_CASE("threads that race to one trace make it once") {
  const CapturedLog log;
  CHECK(failures_in_race(8, [](int thread) { return contested(1 << thread).item<int>() == 1; }) == 0);
  CHECK(log.reasons("contested") == Lines{"first call"});
}

TEST_CASE("threads run their traces while others evict them") {
  const CapturedLog log("0");
  constexpr int kThreads = 4, kEach = kCapacity / kThreads + 16;
  const auto work = [](int thread) {
    bool is_right = true;
    for (int step = 0; step < kEach; ++step) {
      for (const int length : {2 + thread * kEach + step, 1}) {
        is_right = is_right && crowded(ones({length})).item<int>() == length;
      }
    }
    return is_right;
  };
  CHECK(failures_in_race(kThreads, work) == 0);
  CHECK(log.after(": warning: ").size() == 1);
}

}  // namespace

std::atomic<bool> is_tracing = false;

[[graph::function]] Tensor slow_to_trace(const Tensor& x) {
  graph::trace_time([] {
    is_tracing = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  });
  return x + 1;
}

TEST_CASE("the child of a fork can call a function that another thread was tracing") {
  const std::jthread tracer([] { slow_to_trace(1); });
  while (!is_tracing) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(slow_to_trace(1).item<int>());
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 2));
}

struct Counter {
  Tensor total;
  int step = 1;
};

[[graph::function]] Tensor advance(Counter& counter, const Tensor& x) {
  counter.total = counter.total + counter.step;
  return counter.step > 0 ? x * 2 : x;
}

TEST_CASE("a call that skips its walk still tells every difference from the latest trace") {
  const auto after_usual = [](const Tensor& x, int step, bool is_alias = false) {
    Counter usual{graph::tensor({1.F}), 1}, counter{graph::tensor({1.F}), step};
    CHECK(advance(usual, graph::tensor({3.F})).item<float>() == 6);
    return advance(counter, is_alias ? counter.total : x);
  };
  CHECK(after_usual(graph::tensor({4.F}), 2).item<float>() == 8);
  CHECK(after_usual(graph::tensor({4.F}), -1).item<float>() == 4);
  CHECK(after_usual(graph::tensor({4}), 1).dtype() == graph::i32);
  CHECK(after_usual(graph::tensor({4.F, 5.F}), 1).shape() == graph::Shape{2});
  CHECK(after_usual(graph::tensor({{4.F, 5.F}}), 1).shape() == graph::Shape{1, 2});
  CHECK(after_usual({}, 1, /*is_alias=*/true).item<float>() == 4);
  CHECK_THROWS_AS(after_usual({}, 1), graph::Error);
}
