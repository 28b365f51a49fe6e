// The warning for a loop whose unrolling is slow.
#include <chrono>
#include <graph/graph.hpp>
#include <string>
#include <thread>
#include <vector>

#include "support/catch.h"
#include "trace/captured_log.h"

namespace {

using Catch::Matchers::ContainsSubstring;
using graph::Tensor;
using graph::testing::CapturedLog;

void dawdle() { std::this_thread::sleep_for(std::chrono::milliseconds(30)); }

constexpr int kLoopLine = __LINE__ + 2;
[[graph::function]] Tensor indexed(const std::vector<Tensor>& terms, Tensor total) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    graph::trace_time(dawdle);
    total += terms[i];
  }
  return total;
}

std::string place(int line) { return "unrolling_test.cpp:" + std::to_string(line) + ": "; }

}  // namespace

TEST_CASE("a loop that unrolls for over a second is named once, with the line that needs the host") {
  const CapturedLog log("0");
  CHECK(indexed({1, 2}, 0).item<int>() == 3);
  CHECK(log.text().empty());
  CHECK(indexed(std::vector<Tensor>(40, 1), 0).item<int>() == 40);
  CHECK_THAT(log.text(), ContainsSubstring(place(kLoopLine) + "warning: unrolling this loop"));
  CHECK_THAT(log.text(), ContainsSubstring(place(kLoopLine + 2) + "this needs the host"));
  CHECK(indexed(std::vector<Tensor>(41, 1), 0).item<int>() == 41);
  CHECK(log.after("warning:").size() == 1);
}
