#include <cmath>
#include <limits>
#include <string>

#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

using Catch::Matchers::Contains;

/// NaN must be where the interpreter has it.
void check_close_to_interpreter(const Recipe& recipe, const std::vector<Array>& inputs) {
  const std::vector<double> got = elements_of<double>(Compiled(recipe).run(inputs).results[0]);
  const std::vector<double> want = elements_of<double>(Compiled(recipe, "interpreter").run(inputs).results[0]);
  REQUIRE(got.size() == want.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    CAPTURE(i, got[i], want[i]);
    REQUIRE((std::isnan(want[i]) ? std::isnan(got[i]) : std::abs(got[i] - want[i]) <= 1e-9 * (1 + std::abs(want[i]))));
  }
}

Array scattered_numbers(const Shape& shape) {
  std::vector<double> numbers(shape.elements());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::sin(static_cast<double>(i * i));
  return array_of(numbers, shape);
}

TEST_CASE("the ends of an argsort are selected, with ties and NaN in their order", "[cpu]") {
  const int axis = GENERATE(0, 1);
  const DType dtype = GENERATE(f32, i64, boolean);
  const Shape shape{70, 150}, kept = detail::with_dimension(shape, axis, 9);
  const Recipe recipe = [&](GraphBuilder& b) {
    Value* x = b.op(Op::cast, {b.input(f64, shape)}, {.dtype = dtype});
    Values results;
    for (Value* lines : {x, b.op(Op::flip, {x}, {.axis = axis})}) {
      for (const std::int64_t start : {std::int64_t{0}, shape[axis] - 9}) {
        Value* order = b.op(Op::argsort, {lines}, {.axis = axis});
        results.push_back(b.op(Op::slice, {order, b.index(start), b.index(start)}, {.shape = kept}));
      }
    }
    return results;
  };
  std::vector<double> numbers = elements_of<double>(scattered_numbers(shape));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = i % 61 == 0 || i < 140 ? std::numeric_limits<double>::quiet_NaN() : std::round(numbers[i] * 8);
  }
  check_against_interpreter(recipe, {array_of(numbers, shape)});
  if (axis == 0 && dtype == f32) CHECK_THAT(dump_of(recipe), Contains("arg_top_k") && !Contains("argsort"));
}

TEST_CASE("small systems are solved in generated code, with pivoting") {
  const auto [batch, n] = GENERATE(table<std::int64_t, std::int64_t>({{1, 1}, {1, 3}, {30, 2}, {30, 4}}));
  const Recipe recipe = [batch = batch, n = n](GraphBuilder& b) {
    return Values{b.op(Op::solve, {b.input(f64, {batch, n, n}), b.input(f64, {batch, n, 2})})};
  };
  // The first element is zero. In a batch, the last matrix is singular.
  Array a = scattered_numbers({batch, n, n});
  if (batch > 1) std::fill_n(a.as_mutable<double>() + a.size() - n, n, 0);
  check_close_to_interpreter(recipe, {a, scattered_numbers({batch, n, 2})});
  if (n == 3) CHECK_THAT(dump_of(recipe), !Contains("solve"));
}

TEST_CASE("a small Cholesky factor reads the lower triangle, and is NaN where there is none") {
  const std::int64_t n = GENERATE(1, 4);
  Array a = scattered_numbers({20, n, n});
  for (std::int64_t row = 0; row < 15 * n; ++row) a.as_mutable<double>()[row * n + row % n] += 5;
  check_close_to_interpreter([&](GraphBuilder& b) { return Values{b.op(Op::cholesky, {b.input(f64, a.shape())})}; },
                             {a});
}

TEST_CASE("a loop that solves with one matrix factorises it once", "[cpu]") {
  const Recipe recipe = [](GraphBuilder& b) {
    Value *a = b.input(f64, {20, 20}), *first = b.input(f64, {20, 1});
    return b.counted_loop(b.index(3), {first},
                          [&](Value*, const Values& carried) { return Values{b.op(Op::solve, {a, carried[0]})}; });
  };
  const std::string dump = dump_of(recipe);
  CHECK(dump.find("= lu(") < dump.find("loop {"));
  Array a = scattered_numbers({20, 20});
  check_close_to_interpreter(recipe, {a, scattered_numbers({20, 1})});
  std::fill_n(a.as_mutable<double>(), 20, 0);
  check_close_to_interpreter(recipe, {a, scattered_numbers({20, 1})});
}

}  // namespace
}  // namespace graph::test
