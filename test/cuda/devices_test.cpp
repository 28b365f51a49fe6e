// Where tensors are, eagerly and in graph functions.
#include <tuple>

#include "cuda/gpu.h"

namespace graph::test {
namespace {

using Catch::Matchers::ContainsSubstring;

struct EachMode {
  EachMode() { run_eagerly(GENERATE(true, false)); }
  EachMode(const EachMode&) = delete;
  EachMode& operator=(const EachMode&) = delete;
  ~EachMode() { run_eagerly(false); }
};

[[graph::function]] Tensor added(const Tensor& a, const Tensor& b) { return a + b; }

[[graph::function]] auto round_trip(const Tensor& x) {
  const Tensor there = x.to(cuda) * 2;
  return std::tuple{there, there.to(cpu) + x, sum(there), there.device() == cuda};
}

[[graph::function]] Tensor moved_on_one_path(Tensor x) {
  if (sum(x) > 0) x = x.to(cuda);
  return x;
}

[[graph::function]] void accumulate(Tensor& total, const Variable& steps, const Tensor& x) {
  total = total + x;
  steps += 1;
}

[[graph::function]] Tensor cubed_there(const Tensor& x) {
  const Tensor there = x.to(cuda);
  return sum(there * there * there);
}

[[graph::function]] Tensor doublings(Tensor x, const Tensor& limit) {
  TensorList rows;
  for (; max(x) < limit; x *= 2) rows.push_back(x);
  return stack(rows);
}

TEST_CASE("to copies, and leaves the original where it is") {
  const Tensor x = tensor({{1, 2}, {3, 4}});
  Tensor y = x.to(cuda);
  y[0][1] = 9;
  CHECK((x.device() == cpu && y.device() == cuda && y.to(cpu).device() == cpu));
  CHECK(x.to_vector<int>() == std::vector{1, 2, 3, 4});
  CHECK(y.to_vector<int>() == std::vector{1, 9, 3, 4});
  CHECK(zeros_like(y).device() == cuda);
  CHECK(zeros({0}).to(cuda).device() == cuda);
}

TEST_CASE("an op runs where its tensors are, and scalars follow") {
  const EachMode mode;
  const Tensor here = tensor({1.F, 2.F}), there = here.to(cuda);
  CHECK(added(there, there).device() == cuda);
  CHECK(added(here, here).device() == cpu);
  CHECK(added(there, sum(here)).device() == cuda);
  CHECK(added(here, sum(there)).device() == cpu);
  CHECK(added(here, sum(there)).to_vector<float>() == std::vector{4.F, 5.F});
  CHECK(added(sum(there), 1).device() == cuda);
  CHECK(here[argmax(there)].item<float>() == 2);
  CHECK_THROWS_WITH(added(here, there), ContainsSubstring("add: f32[2] is on cpu and f32[2] is on cuda"));
}

TEST_CASE("a write from another device throws, and loses nothing") {
  Tensor x = ones({2, 3}).to(cuda);
  CHECK_THROWS_WITH(x[0] = zeros({3}), ContainsSubstring("is on cpu"));
  CHECK(sum(x).item<float>() == 6);
  CHECK(x.device() == cuda);
  const Variable weights(x);
  CHECK_THROWS_WITH(weights.assign(zeros({2, 3})), ContainsSubstring("it is on cuda"));
  CHECK(weights.assign(0.5).value().device() == cuda);
}

TEST_CASE("a graph function moves tensors as its source does") {
  const EachMode mode;
  const auto [there, back, total, was_there] = round_trip(tensor({1, 2, 3}));
  CHECK((there.device() == cuda && back.device() == cpu && total.device() == cuda && was_there));
  CHECK(back.to_vector<int>() == std::vector{3, 6, 9});
  CHECK(total.item<int>() == 12);
}

TEST_CASE("paths that disagree in device are refused with their line") {
  CHECK_THROWS_WITH(moved_on_one_path(ones({2})),
                    ContainsSubstring("devices_test.cpp:") && ContainsSubstring("'x' is on cpu on one path"));
}

TEST_CASE("state that a graph function writes stays on its device") {
  const EachMode mode;
  Tensor total = zeros({20}).to(cuda);
  const Variable steps(zeros({2}));
  for (int i = 0; i < 3; ++i) accumulate(total, steps, ones_like(total));
  CHECK((total.device() == cuda && steps.value().device() == cpu));
  CHECK(sum(total).item<float>() == 60);
  CHECK(steps.value().to_vector<float>() == std::vector{3.F, 3.F});
}

TEST_CASE("a gradient crosses devices, and lands beside its argument") {
  const EachMode mode;
  const auto [value, cotangent] =
      value_and_grad([](const Tensor& x) { return cubed_there(x * x); }, tensor({1.F, 2.F}));
  CHECK(value.item<float>() == 65);
  CHECK(cotangent.device() == cpu);
  CHECK(cotangent.to_vector<float>() == std::vector{6.F, 192.F});
}

TEST_CASE("a list keeps its tensors on their device") {
  const EachMode mode;
  const Tensor rows = doublings(tensor({1, 3}).to(cuda), 20);
  CHECK(rows.device() == cuda);
  CHECK(rows.to_vector<int>() == std::vector{1, 3, 2, 6, 4, 12});
}

TEST_CASE("a loaded graph runs on the device of its inputs, and its variables follow") {
  const Graph walk = load("saved/examples/version1.graph");
  int calls = 0;
  for (const Device device : {cuda, cpu, cuda}) {
    const std::vector<Tensor> results = walk({tensor({-8.0, 0.0}).to(device), 3.0});
    CHECK(results[0].device() == device);
    CHECK(results[0].to_vector<double>() == std::vector{1.0, 1.5});
    CHECK(results[2].item<int>() == ++calls);
  }
}

TEST_CASE("a graph that was traced on the CPU makes a list on the device") {
  const Graph traced = graph::trace(doublings, tensor({1, 3}), Tensor(20));
  const Tensor rows = traced({tensor({1, 3}).to(cuda), 20})[0];
  CHECK(rows.device() == cuda);
  CHECK(rows.to_vector<int>() == std::vector{1, 3, 2, 6, 4, 12});
}

}  // namespace
}  // namespace graph::test
