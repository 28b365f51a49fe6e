#include <algorithm>
#include <cmath>
#include <cstdint>
#include <graph/graph.hpp>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include "support/catch.h"

namespace graph::test {
namespace {

/// With many ties, the ends of the range, and for floats both zeros and NaN of both signs.
template <class T>
std::vector<T> jumble(std::size_t count) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special{0, Limits::lowest(), Limits::max(), Limits::denorm_min()};
  if constexpr (Limits::is_iec559) {
    special.insert(special.end(),
                   {-T{0}, Limits::quiet_NaN(), -Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()});
  }
  std::mt19937_64 random(count);
  std::vector<T> elements(count);
  for (T& element : elements) {
    const auto number = static_cast<std::int64_t>(random()) >> (random() % 64);
    element = random() % 4 == 0 ? special[random() % special.size()] : static_cast<T>(number);
  }
  return elements;
}

TEMPLATE_TEST_CASE("argsort is stable, with NaN last, on short and long lines", "", std::uint8_t, std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t, float, double) {
  const std::int64_t length = GENERATE(1, 50, 150, 3000);
  constexpr std::int64_t kLines = 3;
  const std::vector<TestType> elements = jumble<TestType>(kLines * length);
  std::vector<std::int64_t> expected(elements.size());
  for (std::int64_t line = 0; line < kLines; ++line) {
    const auto first = expected.begin() + line * length;
    std::iota(first, first + length, 0);
    std::stable_sort(first, first + length, [&](std::int64_t i, std::int64_t j) {
      const TestType a = elements[line * length + i], b = elements[line * length + j];
      return a < b || (!std::isnan(a) && std::isnan(b));
    });
  }
  const Tensor x = reshape(tensor(elements), {kLines, length});
  CHECK(argsort(x, 1).to_vector<std::int64_t>() == expected);
  CHECK(transpose(argsort(transpose(x), 0)).to_vector<std::int64_t>() == expected);
}

}  // namespace
}  // namespace graph::test
