#include <array>
#include <graph/graph.hpp>

#include "support/catch.h"

namespace graph::test {
namespace {

/// Gives each number back after 20 calls.
struct Delay {
  [[graph::function]] double push(double x) {
    const double oldest = history[at];
    history[at] = x;
    if (++at == history.size()) at = 0;
    return oldest;
  }

  std::array<double, 20> history{};
  std::size_t at = 0;
};

TEST_CASE("a member that indexes an array may change between the calls of a traced graph") {
  Delay delay;
  const Graph traced = graph::trace(&Delay::push, delay, 0.0);
  for (int call = 0; call < 45; ++call) CHECK(traced({1.0 * call})[0].item<double>() == (call < 20 ? 0 : call - 20));
}

}  // namespace
}  // namespace graph::test
