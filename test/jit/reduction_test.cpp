#include <cmath>
#include <limits>

#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInfinity = std::numeric_limits<float>::infinity();

Values reduce_every_way(GraphBuilder& b, Value* x) {
  Values results;
  for (int axis = 0; std::cmp_less(axis, x->type.shape.size()); ++axis) {
    for (const Op op : {Op::reduce_sum, Op::reduce_max, Op::reduce_min, Op::argmax, Op::argmin}) {
      if (op != Op::reduce_sum || x->type.dtype != boolean) results.push_back(b.op(op, {x}, {.axis = axis}));
    }
  }
  return results;
}

TEST_CASE("reductions are right along short, long, odd and unit axes") {
  const DType dtype = GENERATE(boolean, u8, i32, u64, f32, f64);
  const Shape shape = GENERATE(Shape{3, 2}, Shape{19, 16}, Shape{37, 5, 3}, Shape{2, 301}, Shape{70, 1});
  CAPTURE(dtype, shape);
  check_against_interpreter([&](GraphBuilder& b) { return reduce_every_way(b, b.input(dtype, shape)); });
}

TEST_CASE("rows that are reduced side by side are right, and so are those left over", "[cpu]") {
  const std::int64_t rows = GENERATE(128, 1031);
  const Op op = GENERATE(Op::reduce_sum, Op::reduce_max, Op::argmin);
  check_against_interpreter([&](GraphBuilder& b) {
    return Values{b.op(op, {b.op(Op::multiply, {b.input(i32, {rows, 203}), b.input(i32, {203})})}, {.axis = 1})};
  });
}

TEST_CASE("NaN wins a reduction, and the first of equals is found, wherever they are") {
  const std::int64_t size = GENERATE(7, 16, 75);
  const auto [usual, special] =
      GENERATE(table<float, float>({{1, kNan}, {-kInfinity, kInfinity}, {kInfinity, kInfinity}}));
  std::vector<float> elements(size * size, usual);
  for (std::int64_t row = 0; row + 1 < size; ++row) {
    for (std::int64_t column = row; column < size; column += 3) elements[row * size + column] = special;
  }
  check_against_interpreter([&](GraphBuilder& b) { return reduce_every_way(b, b.input(f32, {size, size})); },
                            {array_of(elements, {size, size})});
}

TEST_CASE("a search finds a lone NaN in any lane, at any step", "[cpu]") {
  constexpr std::int64_t kSize = 192;
  const std::int64_t row = GENERATE(0, 1, kSize - 1);
  const Compiled searches([](GraphBuilder& b) {
    Value* x = b.input(f32, {kSize, kSize});
    return Values{b.op(Op::argmax, {x}, {.axis = 0}), b.op(Op::argmin, {x}, {.axis = 1})};
  });
  for (std::int64_t column = 0; column < kSize; ++column) {
    std::vector<float> elements(kSize * kSize);
    for (std::int64_t i = 0; i < kSize * kSize; ++i) elements[i] = static_cast<float>(i * 37 % 101);
    elements[row * kSize + column] = kNan;
    const std::vector<Array> found = searches.run({array_of(elements, {kSize, kSize})}).results;
    CHECK(found[0].as<std::int64_t>()[column] == row);
    CHECK(found[1].as<std::int64_t>()[row] == column);
  }
}

TEST_CASE("a search that meets a NaN leaves the sums beside it right", "[cpu]") {
  const auto [shape, axis] = GENERATE(
      table<Shape, int>({{{3, 9000}, 1}, {{400, 70}, 0}, {{9, 300, 5}, 1}, {{1, 400'000}, 1}, {{90'000, 3}, 0}}));
  const std::int64_t size = shape.elements();
  std::vector<float> elements(size);
  for (std::int64_t i = 0; i < size; ++i) elements[i] = static_cast<float>(i * 37 % 11);
  elements[size / 2] = elements[size - 1] = kNan;
  const Recipe recipe = [&, shape = shape, axis = axis](GraphBuilder& b) {
    Value* x = b.input(f32, shape);
    Value* counted = b.op(Op::cast, {b.op(Op::less, {x, b.scalar(5.F)})}, {.dtype = f32});
    return Values{b.op(Op::argmin, {x}, {.axis = axis}), b.op(Op::reduce_min, {x}, {.axis = axis}),
                  b.op(Op::reduce_sum, {counted}, {.axis = axis})};
  };
  check_against_interpreter(recipe, {array_of(elements, shape)});
}

TEST_CASE("a search finds the first of equals whose bits differ") {
  const std::int64_t size = GENERATE(7, 16, 75);
  const auto [one, other] = GENERATE(table<float, float>({{kNan, -kNan}, {0.F, -0.F}, {-0.F, 0.F}}));
  std::vector<float> elements(size * size);
  for (std::int64_t i = 0; i < size * size; ++i) elements[i] = i % 3 == 0 ? one : other;
  const Compiled searches([&](GraphBuilder& b) {
    Value* x = b.input(f32, {size, size});
    return Values{b.op(Op::argmax, {x}, {.axis = 0}), b.op(Op::argmax, {x}, {.axis = 1}),
                  b.op(Op::argmin, {x}, {.axis = 0}), b.op(Op::argmin, {x}, {.axis = 1})};
  });
  for (const Array& positions : searches.run({array_of(elements, {size, size})}).results) {
    for (std::int64_t i = 0; i < size; ++i) CHECK(positions.as<std::int64_t>()[i] == 0);
  }
}

TEST_CASE("the maximum of a NaN has no sign to print") {
  const Compiled top([](GraphBuilder& b) { return Values{b.op(Op::reduce_max, {b.input(f32, {40})})}; });
  CHECK_FALSE(std::signbit(*top.run({array_of(std::vector(40, kNan))}).results[0].as<float>()));
}

TEST_CASE("reducing nothing gives the identity") {
  check_against_interpreter([](GraphBuilder& b) {
    Values results;
    for (const Op op : {Op::reduce_sum, Op::reduce_prod, Op::reduce_max, Op::reduce_min}) {
      results.push_back(b.op(op, {b.input(f32, {0, 20})}));
      results.push_back(b.op(op, {b.input(i32, {0})}));
      results.push_back(b.op(op, {b.input(i64, {20, 0})}));
    }
    return results;
  });
}

TEST_CASE("an f32 sum of millions stays accurate") {
  constexpr std::int64_t kCount = 4'000'000;
  const Compiled sums([&](GraphBuilder& b) {
    Value* x = b.input(f32, {kCount, 2});
    return Values{b.op(Op::reduce_sum, {x}),
                  b.op(Op::reduce_sum, {b.op(Op::reshape, {x}, {.shape = {2, kCount}})}, {.axis = 1})};
  });
  for (const Array& sum : sums.run({array_of(std::vector(2 * kCount, 0.1F), {kCount, 2})}).results) {
    CHECK(sum.as<float>()[1] == Approx(kCount * double{0.1F}).epsilon(2e-6));
  }
}

}  // namespace
}  // namespace graph::test
