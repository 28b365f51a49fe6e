#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/cpus.h"
#include "core/parallel_for.h"
#include "support/catch.h"
#include "support/scratch_folder.h"

namespace graph::parallel {
namespace {

struct Threads {
  Threads() { set_thread_count(3); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;
  ~Threads() { set_thread_count(before); }

  int before = thread_count();
};

bool visits_each_once(std::int64_t count, std::int64_t grain) {
  std::vector<int> visits(count);
  parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) visits[i] += begin % grain == 0 ? 1 : 2;
  });
  return std::ranges::count(visits, 1) == count;
}

/// Tries until it sees that, since a pool on a busy machine may leave any one kernel to its caller.
bool gets_help() {
  std::atomic<bool> is_helped{false};
  for (int attempt = 0; attempt < 10'000 && !is_helped; ++attempt) {
    parallel_for(kPiecesWorthWaking, 1, [&, caller = std::this_thread::get_id()](std::int64_t, std::int64_t) {
      if (std::this_thread::get_id() != caller) is_helped = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    });
  }
  return is_helped;
}

TEST_CASE_METHOD(Threads, "parallel_for visits each position once") {
  for (const int threads : {1, 2, 5}) {
    set_thread_count(threads);
    for (std::int64_t count = 0; count < 300; ++count) REQUIRE(visits_each_once(count, 1 + count % 7));
  }
}

TEST_CASE_METHOD(Threads, "parallel_for nests, and serves several callers at once") {
  std::atomic<int> faults{0};
  const auto call = [&] {
    for (int round = 0; round < 200; ++round) {
      parallel_for(4, 1, [&](std::int64_t, std::int64_t) { faults += visits_each_once(50, 3) ? 0 : 1; });
    }
  };
  std::thread other(call);
  call();
  other.join();
  CHECK(faults == 0);
}

TEST_CASE_METHOD(Threads, "parallel_for passes an exception on") {
  const auto fail_at_end = [](std::int64_t, std::int64_t end) {
    if (end == 100) throw std::runtime_error("the last piece");
  };
  CHECK_THROWS_WITH(parallel_for(100, 1, fail_at_end), "the last piece");
  CHECK(visits_each_once(100, 1));
}

TEST_CASE_METHOD(Threads, "the pool's threads wake from their sleep") {
  CHECK(gets_help());
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK(gets_help());
}

// ThreadSanitizer cannot start threads in the child of a process that has some.
#if !defined(__has_feature)
#define __has_feature(feature) 0
#endif
#if !__has_feature(thread_sanitizer) && !defined(__SANITIZE_THREAD__)
TEST_CASE_METHOD(Threads, "the child of a fork gets threads of its own") {
  REQUIRE(gets_help());
  const pid_t child = fork();
  if (child == 0) _exit(gets_help() && visits_each_once(1000, 7) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
#endif

TEST_CASE("the tightest control group sets the quota of CPUs") {
  const test::ScratchFolder root;
  const auto quota = [&] { return cpu_quota(root.path() / "membership", root.path()); };
  CHECK(!quota());
  root.write("membership", "0::/pod/job\n");
  root.write("pod/job/cpu.max", "max 100000\n");
  CHECK(!quota());
  root.write("cpu.max", "800000 100000\n");
  root.write("pod/cpu.max", "250000 100000\n");
  CHECK(quota() == 3);

  root.write("membership", "5:cpuset:/job\n4:cpu,cpuacct:/job\n");
  root.write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK(!quota());
  root.write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  CHECK(quota() == 1);
}

}  // namespace
}  // namespace graph::parallel
