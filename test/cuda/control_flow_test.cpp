// These run once in each of the four ways. Those tagged `[checklist]` are the first to try on new hardware.
#include <atomic>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <vector>

#include "cuda/gpu.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string printed_by(const std::function<void()>& action) {
  std::ostringstream text;
  struct Restore {
    ~Restore() { std::cout.rdbuf(before); }
    std::streambuf* before;
  } const restore{std::cout.rdbuf(text.rdbuf())};
  action();
  return text.str();
}

Tensor wide_zeros() { return zeros({9000}, i32).to(cuda); }

[[graph::function]] Tensor counted(Tensor x, const Tensor& limit) {
  while (max(x) < limit) x += 1;
  return x;
}

[[graph::function]] Tensor nested(Tensor x, const Tensor& rounds) {
  for (Tensor round : range(rounds)) {
    for (Tensor trip = 0; trip < round; ++trip) {
      x += 1;
      if (max(x) > 7) return x * 10;
    }
    if (round == 1) continue;
    x = flip(x, 0);
  }
  return x;
}

[[graph::function]] Tensor on_odd_trips(Tensor x, const Tensor& w, const Tensor& trips) {
  for (Tensor trip : range(trips)) {
    if (trip % 2 == 1) x = matmul(x, w);
  }
  return x;
}

[[graph::function]] void walk(Tensor& visits, const Tensor& steps) {
  for (Tensor step : range(steps)) {
    print("at", step);
    visits[step * 4000] += 1;
  }
}

[[graph::function]] Tensor chatter(const Tensor& x, const Tensor& lines, std::vector<int>& heard) {
  for (Tensor line : range(lines)) {
    print(line);
    if (line == 2) host_call([&](const Tensor& at) { heard.push_back(at.item<int>()); }, line);
  }
  return x + 1;
}

[[graph::function]] Tensor refusing(Tensor x) {
  while (sum(x) < 100) {
    x *= 2;
    if (max(x) == 8) throw std::out_of_range("eight");
  }
  return x;
}

[[graph::function]] Tensor cotangent_after(const Tensor& x, const Tensor& trips) {
  const auto loss = [&](Tensor y) {
    for (Tensor trip = 0; trip < trips; ++trip) y = sin(y);
    return sum(y);
  };
  return std::get<1>(value_and_grad(loss, x));
}

TEST_CASE("a loop may take no trips, and may be launched again", "[ways][checklist]") {
  for (const int limit : {0, 3, 0, 5}) CHECK(same_elements(counted(wide_zeros(), limit), wide_zeros() + limit));
}

TEST_CASE("an inner loop is entered again, and jumps leave several loops", "[ways][checklist]") {
  for (const auto& [rounds, expected] : {std::pair{1, 0}, {2, 1}, {4, 6}, {9, 80}}) {
    CHECK(same_elements(nested(wide_zeros(), rounds), wide_zeros() + expected));
  }
}

TEST_CASE("cuBLAS runs in a branch with an empty arm, in a loop", "[ways][checklist]") {
  const Tensor x = whole_numbers({64, 64}, f32, 3), w = whole_numbers({64, 64}, f32, 2);
  CHECK(same_elements(on_odd_trips(x.to(cuda), w.to(cuda), 1), x));
  CHECK(same_elements(on_odd_trips(x.to(cuda), w.to(cuda), 5), matmul(matmul(x, w), w)));
}

TEST_CASE("a failed check ends the loop, after the prints and writes before it", "[ways]") {
  Tensor visits = wide_zeros();
  const std::string text =
      printed_by([&] { CHECK_THROWS_WITH(walk(visits, 100), ContainsSubstring("index 12000 is out of range")); });
  CHECK(text == "at 0\nat 1\nat 2\nat 3\n");
  CHECK((sum(visits).item<int>() == 3 && visits.device() == cuda));
  CHECK(printed_by([&] { walk(visits, 1); }) == "at 0\n");
  CHECK(sum(visits).item<int>() == 4);
}

TEST_CASE("each effect happens once, however many there are", "[ways]") {
  constexpr int kLines = 9000;
  std::string expected;
  for (int line = 0; line < kLines; ++line) expected += std::to_string(line) + '\n';
  std::vector<int> heard;
  const bool is_whole = printed_by([&] { chatter(ones({2}).to(cuda), kLines, heard); }) == expected;
  CHECK(is_whole);
  CHECK(heard == std::vector{2});
}

TEST_CASE("a throw reaches the caller", "[ways]") {
  CHECK_THROWS_AS(refusing(ones({10}).to(cuda)), std::out_of_range);
  CHECK(sum(refusing(full({10}, 3).to(cuda))).item<int>() == 120);
}

TEST_CASE("a gradient may save more trips than there was room for", "[ways]") {
  const Tensor x = tensor({0.5, 1.0});
  for (const int trips : {3, 5000}) {
    CHECK(max(abs(cotangent_after(x.to(cuda), trips).to(cpu) / cotangent_after(x, trips) - 1)).item<double>() < 1e-9);
  }
}

TEST_CASE("threads call one function at once", "[ways]") {
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads;
    for (int limit = 1; limit <= 4; ++limit) {
      threads.emplace_back([&right, limit] {
        for (int call = 0; call < 3; ++call) right += min(counted(wide_zeros(), limit)).item<int>() == limit ? 1 : 0;
      });
    }
  }
  CHECK(right == 12);
}

}  // namespace
}  // namespace graph::test
