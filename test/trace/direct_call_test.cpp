// Each function is called more than once, since only a later call can go directly to the code.
#include <array>
#include <graph/graph.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "support/catch.h"

using graph::full;
using graph::Tensor;

struct Settings {
  bool negates;
  Tensor scale;
  double shift;
};

struct Summary {
  std::string name;
  int positives = 0;
  Tensor never_set;
  std::optional<Tensor> total;
  std::array<Tensor, 2> halves;
  bool is_large = false;
};

[[graph::function]] Tensor affine(const Tensor& x, const Tensor& y) { return x * y + 1; }
[[graph::function]] Tensor same(const Tensor& x) { return x; }
[[graph::function]] int are_one(const Tensor& x, const Tensor& y) { return &x == &y ? 1 : 0; }
[[graph::function]] std::tuple<short, char> narrow_numbers(short a, char b) { return {a - 1, b + 1}; }
[[graph::function]] std::vector<Tensor> on_heap(const Tensor& x) { return {x + 1, x + 2}; }
[[graph::function]] Tensor bumped(Tensor& x) { return x += 1; }
[[graph::function]] Summary summarise(const Tensor& x, const Settings& settings) {
  const Tensor y = where(Tensor(settings.negates), -x, x) * settings.scale + settings.shift;
  return {"summary", sum(y > 0).item<int>(), {}, sum(y), {y / 2, y[0]}, (max(y) > 100).item<bool>()};
}
[[graph::function]] Tensor picked(const Tensor& x, int position) {
  if (x[position] < 0) throw std::domain_error("negative");
  return x * x[position];
}

namespace {

using Floats = std::vector<float>;

TEST_CASE("each call's result is its own") {
  std::vector<Tensor> results;
  for (int i = 0; i < 4; ++i) results.push_back(affine(full({3}, 1.F * i), full({3}, 2.F)));
  for (int i = 0; i < 4; ++i) CHECK(results[i].to_vector<float>() == Floats(3, 2.F * i + 1));
}

TEST_CASE("a call that differs from the last one in any way gets its own trace") {
  const std::vector<Tensor> inputs{full({2}, 1.F), full({2}, 2.0), full({3}, 3.F), full({3, 1}, 4.F),
                                   full({}, 5.F),  Tensor(6.F),    full({0}, 7.F)};
  const Tensor wide = full({}, 1.0);
  const Tensor narrow = full({}, 1.F);
  for (const Tensor& x : inputs) {
    for (int i = 0; i < 3; ++i) {
      const Tensor y = same(x);
      CHECK(y.shape() == x.shape());
      CHECK(y.to_vector<double>() == x.to_vector<double>());
      CHECK((y * narrow).dtype() == (x * narrow).dtype());
      CHECK((y * wide).dtype() == (x * wide).dtype());
    }
  }
  for (int i = 0; i < 3; ++i) CHECK((same(Tensor(1.0)) * narrow).dtype() == graph::f32);
  for (int i = 0; i < 3; ++i) CHECK((same(wide) * narrow).dtype() == (wide * narrow).dtype());
  CHECK_THROWS_WITH(affine(Tensor(), narrow), Catch::Contains("empty") || Catch::Contains("no value"));
  const Tensor twin = full({}, 1.0);
  for (int i = 0; i < 3; ++i) CHECK(are_one(wide, twin) == 0);
  CHECK(are_one(wide, wide) == 1);
}

TEST_CASE("numbers and tensors are read and written inside structs") {
  for (int i = 0; i < 4; ++i) {
    const float element = (i % 2 == 1 ? -40.F : 40.F) * i + 1;
    const Summary summary = summarise(full({20}, 40.F), {i % 2 == 1, full({}, 1.F * i), 1.0});
    CHECK(summary.name == "summary");
    CHECK(summary.positives == (element > 0 ? 20 : 0));
    CHECK_THROWS_WITH(summary.never_set.size(), Catch::Contains("empty"));
    CHECK(summary.total.value_or(0).item<float>() == 20 * element);
    CHECK(summary.halves[0].to_vector<float>() == Floats(20, element / 2));
    CHECK(summary.halves[1].item<float>() == element);
    CHECK_FALSE(summary.is_large);
  }
  CHECK(summarise(full({20}, 40.F), {false, full({}, 3.F), 1.0}).is_large);
}

TEST_CASE("narrow numbers, results on the heap and written arguments are right on later calls") {
  Tensor count = full({2}, 0.F);
  for (short i = 0; i < 3; ++i) {
    CHECK(narrow_numbers(static_cast<short>(-i), 'a') == std::tuple<short, char>(-i - 1, 'b'));
    CHECK(on_heap(full({}, 1.F * i))[1].item<float>() == i + 2.F);
    CHECK(bumped(count).to_vector<float>() == Floats(2, i + 1.F));
  }
  CHECK(count.to_vector<float>() == Floats(2, 3));
}

TEST_CASE("a later call throws as the first would") {
  const Tensor x = graph::arange(20) - 1;
  for (int i = 2; i < 5; ++i) {
    CHECK(picked(x, i)[3].item<int>() == 2 * (i - 1));
    CHECK_THROWS_AS(picked(x, 0), std::domain_error);
    CHECK_THROWS_WITH(picked(x, 20), Catch::Contains("20"));
  }
}

TEST_CASE("a gradient passes through a function that plain calls have traced") {
  const Tensor x = full({3}, 2.F);
  const Tensor y = full({3}, 5.F);
  for (int i = 0; i < 3; ++i) CHECK(affine(x, y)[0].item<float>() == 11);
  const auto [value, cotangent] = graph::value_and_grad([&](const Tensor& each) { return sum(affine(each, y)); }, x);
  CHECK(value.item<float>() == 33);
  CHECK(cotangent.to_vector<float>() == Floats(3, 5));
}

}  // namespace
