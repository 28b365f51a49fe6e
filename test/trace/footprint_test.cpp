// What a call may touch of its caller's memory, and what it does when it cannot follow that.
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <graph/graph.hpp>
#include <optional>
#include <string>
#include <vector>

#include "operands/access.h"
#include "support/catch.h"

using Catch::Matchers::ContainsSubstring;
using graph::Tensor;

struct Outcome {
  bool diverged = false;
  int trips = 0;
  Tensor worst = graph::zeros({3});
};

[[graph::function]] Tensor solve_noting(Tensor x, Outcome& outcome) {
  if (x < 0) outcome.diverged = true;
  while (x > 100) {
    x /= 2;
    ++outcome.trips;
    if (x > 1000) outcome.worst = graph::ones({3}) * x;
  }
  graph::check(x != 7, "seven");
  return x;
}

[[graph::function]] int through_byte(int& whole, unsigned char& byte) {
  whole = 256;
  byte = 7;
  return whole;
}
[[graph::function]] char through_text(const std::string& text, char& letter) {
  letter = 'x';
  return text[0];
}

struct Poller {
  std::optional<int> stop;
  std::vector<int> log;
  std::function<void()> poll;
  [[graph::function]] Tensor until_stopped(Tensor x) {
    while (x < 5) {
      if (stop) x += 100;
      x += 1;
      graph::host_call([this] { poll(); });
    }
    return x;
  }
  [[graph::function]] Tensor size_then_log(const Tensor& x) {
    Tensor result = x + log.size();
    graph::host_call([this] { poll(); });
    return result;
  }
  [[graph::function]] Tensor log_then_size(const Tensor& x) {
    graph::host_call([this] { poll(); });
    return x + log.size();
  }
};

[[graph::pure]] const double& hidden_number();
[[graph::function]] Tensor with_hidden_number(const Tensor& x) { return x * hidden_number(); }

[[graph::function]] void mark_then_sort(Tensor& w, const Tensor& i) {
  w[i] += 1;
  w[0] += argsort(graph::arange(40'000'000, graph::f64) * -w[i])[i];
}
[[graph::function]] void grow(graph::TensorList& list, const Tensor& row, const Tensor& count) {
  for (Tensor i = 0; i < count; i += 1) list.push_back(row);
}

[[graph::function]] Tensor nest(const Tensor& x, int n) {
  int room[20000];
  room[0] = n;
  return room[0] == 0 ? x : nest(x, n - 1);
}

namespace {

/// Leaves the process this much more address space than it has.
class MemoryLimit {
 public:
  explicit MemoryLimit(std::size_t bytes) {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &before_);
    const rlimit limit{pages * getpagesize() + bytes, before_.rlim_max};
    setrlimit(RLIMIT_AS, &limit);
  }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit() { setrlimit(RLIMIT_AS, &before_); }

 private:
  rlimit before_{};
};

TEST_CASE("a run stores only what it wrote") {
  void* page = mmap(nullptr, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  auto* outcome = new (page) Outcome;
  mprotect(page, sizeof(Outcome), PROT_READ);
  CHECK(solve_noting(5.F, *outcome).item<float>() == 5);
  CHECK_THROWS_WITH(solve_noting(7.F, *outcome), ContainsSubstring("seven"));
  mprotect(page, sizeof(Outcome), PROT_READ | PROT_WRITE);

  const void* const elements = graph::detail::raw_contents(outcome->worst).array.address();
  solve_noting(400.F, *outcome);
  CHECK((outcome->trips == 2 && !outcome->diverged));
  CHECK(graph::detail::raw_contents(outcome->worst).array.address() == elements);
  solve_noting(-1.F, *outcome);
  solve_noting(3000.F, *outcome);
  CHECK((outcome->trips == 7 && outcome->diverged && outcome->worst[2].item<float>() == 1500));
  outcome->~Outcome();
  munmap(page, sizeof(Outcome));
}

TEST_CASE("bytes that are used in two ways are refused, also after a call that had them apart") {
  int whole = 0;
  unsigned char byte = 0;
  CHECK(through_byte(whole, byte) == 256);
  for (const int offset : {0, 1}) {
    CHECK_THROWS_WITH(through_byte(whole, reinterpret_cast<unsigned char*>(&whole)[offset]),
                      ContainsSubstring("footprint_test.cpp:") && ContainsSubstring("another type"));
  }
  std::string text = "a text that is too long to lie inside its string";
  char letter = 0;
  CHECK(through_text(text, letter) == 'a');
  CHECK_THROWS_WITH(through_text(text, text[0]), ContainsSubstring("footprint_test.cpp:"));
}

TEST_CASE("a host call may change structure only after the graph's last look at it") {
  Poller poller;
  poller.poll = [] {};
  CHECK(poller.until_stopped(0).item<int>() == 5);
  poller.poll = [&] { poller.log.push_back(1); };
  CHECK(poller.until_stopped(0).item<int>() == 5);
  CHECK(poller.size_then_log(0).item<int>() == 5);
  CHECK(poller.size_then_log(0).item<int>() == 6);
  const auto is_refusal = Catch::Matchers::Matches(".*footprint_test.cpp:\\d+: host_call: its function changed.*");
  CHECK_THROWS_WITH(poller.log_then_size(0), is_refusal);
  poller.poll = [&] { poller.stop = 1; };
  CHECK_THROWS_WITH(poller.until_stopped(0), is_refusal);
}

TEST_CASE("a number at an address that the trace has not reached is refused") {
  CHECK_THROWS_WITH(with_hidden_number(1), ContainsSubstring("would be frozen"));
}

TEST_CASE("the caller's tensors and lists survive running out of memory") {
  Tensor w = graph::ones({2000}, graph::f64);
  graph::TensorList list;
  const Tensor row = graph::ones({100'000});
  list.push_back(row * 3);
  grow(list, row, 0);
  CHECK_THROWS(mark_then_sort(w, 5000));
  {
    const MemoryLimit limit(500'000'000);
    CHECK_THROWS(mark_then_sort(w, 5));
    CHECK_THROWS(grow(list, row, 100'000));
  }
  CHECK(w.shape() == graph::Shape{2000});
  CHECK(sum(slice(w, 0, 6, 2000)).item<int>() == 1994);
  REQUIRE(!list.empty());
  CHECK(sum(list[0]).item<int>() == 300'000);
}

TEST_CASE("recursion that outgrows the stack while it is traced is an error") {
  CHECK_THROWS_WITH(nest(1, 900), ContainsSubstring("footprint_test.cpp:") && ContainsSubstring("stack"));
}

}  // namespace
