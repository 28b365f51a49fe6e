#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

TEST_CASE("products are right when no size is a multiple of a tile") {
  const DType dtype = GENERATE(u8, i64, f32, f64);
  const auto sizes = GENERATE(Shape{2, 2, 2}, Shape{1, 300, 201}, Shape{45, 70, 1}, Shape{3, 5, 3}, Shape{2, 9, 50},
                              Shape{29, 530, 41}, Shape{530, 260, 5});
  CAPTURE(dtype, sizes);
  check_against_interpreter([&](GraphBuilder& b) {
    return Values{b.op(Op::matmul, {b.input(dtype, {sizes[0], sizes[1]}), b.input(dtype, {sizes[1], sizes[2]})})};
  });
}

TEST_CASE("products are right with each number of rows that one tile could hold", "[cpu]") {
  const std::int64_t rows = GENERATE(range(2, 14));
  check_against_interpreter(
      [&](GraphBuilder& b) { return Values{b.op(Op::matmul, {b.input(f32, {rows, 20}), b.input(f32, {20, 200})})}; });
}

TEST_CASE("a product that is larger than the cache adds up the blocks of its depth", "[cpu]") {
  check_against_interpreter(
      [](GraphBuilder& b) { return Values{b.op(Op::matmul, {b.input(f32, {301, 300}), b.input(f32, {300, 250})})}; });
}

TEST_CASE("a long product is right whether four, two or no steps divide the blocks of its depth", "[cpu]") {
  const DType dtype = GENERATE(f32, f64);
  const std::int64_t depth = GENERATE(512, 500, 502, 511);
  CAPTURE(dtype, depth);
  check_against_interpreter([&](GraphBuilder& b) {
    return Values{b.op(Op::matmul, {b.input(dtype, {2, 1, 131, depth}), b.input(dtype, {1, 2, depth, 275})})};
  });
}

TEST_CASE("a product whose blocks are added in f64 is right in every band and panel", "[cpu]") {
  const auto sizes = GENERATE(Shape{2, 16'500, 3}, Shape{215, 16'385, 45});
  CAPTURE(sizes);
  check_against_interpreter([&](GraphBuilder& b) {
    return Values{b.op(Op::matmul, {b.input(f32, {sizes[0], sizes[1]}), b.input(f32, {sizes[1], sizes[2]})})};
  });
}

TEST_CASE("the error of an f32 product does not grow with its length", "[cpu]") {
  const auto [backend, sizes] = GENERATE(table<const char*, Shape>({{"interpreter", {2, 3'000'000, 2}},
                                                                    {"interpreter", {4, 3'000'000, 2}},
                                                                    {"jit", {2, 3'000'000, 2}},
                                                                    {"jit", {100, 1'000'000, 100}}}));
  const auto recipe = [&sizes = sizes](GraphBuilder& b) {
    Value* term = b.input(f32);
    return Values{b.op(Op::matmul, {b.op(Op::broadcast, {term}, {.shape = {sizes[0], sizes[1]}}),
                                    b.op(Op::broadcast, {b.scalar(1.F)}, {.shape = {sizes[1], sizes[2]}})})};
  };
  CAPTURE(backend, sizes);
  for (const float sum : elements_of<float>(Compiled(recipe, backend).run({Array::scalar(0.1F)}).results[0])) {
    REQUIRE(sum == Approx(0.1 * static_cast<double>(sizes[1])).epsilon(5e-6));
  }
}

TEST_CASE("products read transposed, sliced and broadcast operands in place") {
  const std::int64_t rows = GENERATE(1, 4, 25);
  check_against_interpreter([&](GraphBuilder& b) {
    Value* left = b.op(Op::transpose, {b.input(f32, {2, 1, 19, rows})}, {.axes = {0, 1, 3, 2}});
    Value* all = b.input(f32, {1, 3, 40, 19});
    Value* some = b.op(Op::slice, {all, b.index(0), b.index(0), b.input(i64), b.index(0)}, {.shape = {1, 3, 21, 19}});
    Value* uniform = b.op(Op::broadcast, {b.input(f32)}, {.shape = {2, 3, 21, 18}});
    Value* product = b.op(Op::matmul, {left, b.op(Op::transpose, {some}, {.axes = {0, 1, 3, 2}})});
    return Values{b.op(Op::matmul, {product, uniform})};
  });
}

TEST_CASE("transposed operands are right when they are packed in squares, or stored first", "[cpu]") {
  const DType dtype = GENERATE(f32, f64);
  const std::int64_t rows = GENERATE(3, 70);
  check_against_interpreter([&](GraphBuilder& b) {
    const auto turned = [&](const Shape& shape) {
      return b.op(Op::transpose, {b.input(dtype, shape)}, {.axes = {1, 0}});
    };
    return Values{b.op(Op::matmul, {turned({72, rows}), turned({259, 72})})};
  });
}

TEST_CASE("light work on a shallow product is done tile by tile", "[cpu]") {
  const std::int64_t rows = GENERATE(1, 7, 301);
  const bool keeps_product = GENERATE(false, true);
  const Recipe recipe = [&](GraphBuilder& b) {
    Value *w = b.input(f32, {37, 37}), *bias = b.input(f32, {37}), *x = b.op(Op::negate, {b.input(f32, {rows, 37})});
    Value *total = b.op(Op::abs, {b.input(f32, {rows, 37})}), *product = b.op(Op::matmul, {x, w});
    Value* sum = b.op(Op::maximum, {b.op(Op::add, {b.op(Op::add, {total, product}), bias}), b.scalar(0.F)});
    // This one may not overwrite its own left operand.
    Value* residual = b.op(Op::add, {x, b.op(Op::matmul, {x, b.op(Op::transpose, {w}, {.axes = {1, 0}})})});
    return keeps_product ? Values{sum, residual, product} : Values{sum, residual};
  };
  check_against_interpreter(recipe);
  if (rows == 7 && !keeps_product) CHECK(dump_of(recipe).find("); %") != std::string::npos);
}

TEST_CASE("a product reads a window of a batch of images where it lies") {
  const auto [height, width, depth] =
      GENERATE(table<std::int64_t, std::int64_t, std::int64_t>({{8, 8, 16}, {5, 7, 3}, {6, 9, 20}}));
  check_against_interpreter([height = height, width = width, depth = depth](GraphBuilder& b) {
    Value* images = b.input(f32, {3, height + 2, width + 2, depth});
    Value* part = b.op(Op::slice, {images, b.index(0), b.input(i64), b.input(i64), b.index(0)},
                       {.shape = {3, height, width, depth}});
    return Values{b.op(Op::matmul,
                       {b.op(Op::reshape, {part}, {.shape = {3 * height * width, depth}}), b.input(f32, {depth, 24})})};
  });
}

}  // namespace
}  // namespace graph::test
