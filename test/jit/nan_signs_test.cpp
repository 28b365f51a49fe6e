#include <cmath>
#include <limits>

#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// Whether each result is negative, which all its elements must agree on.
std::vector<bool> signs_of(const Outcome& outcome) {
  std::vector<bool> signs;
  for (const Array& result : outcome.results) {
    const double* elements = result.as<double>();
    signs.push_back(std::signbit(elements[0]));
    for (std::int64_t i = 0; i < result.size(); ++i) {
      REQUIRE(std::isnan(elements[i]));
      REQUIRE(std::signbit(elements[i]) == signs.back());
    }
  }
  return signs;
}

TEST_CASE("arithmetic passes on its first NaN, with its sign", "[cpu]") {
  const DType dtype = GENERATE(f32, f64);
  const std::int64_t size = GENERATE(1, 3, 14, 101);
  const Recipe recipe = [&](GraphBuilder& b) {
    const auto input = [&](const Shape& shape) { return b.op(Op::cast, {b.input(f64, shape)}, {.dtype = dtype}); };
    Value *nan = input({size}), *minus_nan = input({size}), *two = input({size}), *one_minus_nan = input({});
    Values results;
    for (const Op op : {Op::add, Op::multiply}) {
      results.insert(results.end(),
                     {b.op(op, {nan, minus_nan}), b.op(op, {minus_nan, nan}), b.op(op, {nan, one_minus_nan}),
                      b.op(op, {one_minus_nan, nan}), b.op(op, {nan, b.op(Op::negate, {nan})}),
                      b.op(op, {two, b.op(Op::negate, {nan})}), b.op(op, {nan, b.op(op, {two, minus_nan})}),
                      b.op(Op::negate, {b.op(op, {two, nan})})});
    }
    for (Value*& result : results) result = b.op(Op::cast, {result}, {.dtype = f64});
    return results;
  };
  const auto filled = [&](double value) { return array_of(std::vector(size, value), {size}); };
  const std::vector<Array> inputs{filled(kNan), filled(-kNan), filled(2), Array::scalar(-kNan)};
  std::vector<bool> expected(16);
  for (std::size_t i = 1; i < expected.size(); i += 2) expected[i] = true;
  for (const char* backend : {"interpreter", "jit"}) {
    CAPTURE(backend, dtype, size);
    CHECK(signs_of(Compiled(recipe, backend).run(inputs)) == expected);
  }
}

}  // namespace
}  // namespace graph::test
