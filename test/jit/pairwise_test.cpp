#include <string>
#include <vector>

#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

Value* squared_differences(GraphBuilder& b, DType dtype, const Shape& left, const Shape& right) {
  Value* difference = b.op(Op::subtract, {b.input(dtype, left), b.input(dtype, right)});
  return b.op(Op::multiply, {difference, difference});
}

Value* along_rows(GraphBuilder& b, Op op, Value* x) {
  return b.op(op, {x}, {.axis = static_cast<int>(x->type.shape.size()) - 1});
}

bool is_turned(const Recipe& recipe) { return dump_of(recipe).find("= transpose(") != std::string::npos; }

TEST_CASE("reductions over pairs of rows are right", "[cpu]") {
  const auto [left, right] = GENERATE(table<Shape, Shape>({{{41, 1, 3}, {19, 3}},
                                                           {{9, 1, 16}, {1, 70, 16}},
                                                           {{2, 11, 1, 5}, {2, 1, 33, 5}},
                                                           {{40, 1}, {6}},
                                                           {{700, 1, 20}, {64, 20}}}));
  const auto [dtype, op] = GENERATE(
      table<DType, Op>({{f32, Op::reduce_sum}, {f64, Op::reduce_max}, {i32, Op::reduce_sum}, {f32, Op::argmin}}));
  CAPTURE(left, right, dtype);
  check_against_interpreter([&, left = left, right = right, dtype = dtype, op = op](GraphBuilder& b) {
    Value* squares = squared_differences(b, dtype, left, right);
    Value* weights = b.input(dtype, {right.back()});
    Value* chosen = b.op(Op::select, {b.input(boolean, {squares->type.shape[squares->type.shape.size() - 2], 1}),
                                      b.op(Op::multiply, {squares, weights}), b.input(dtype)});
    return Values{along_rows(b, op, chosen)};
  });
}

TEST_CASE("sums over pairs of long rows are right in every tile", "[cpu]") {
  const auto [left, right] = GENERATE(table<Shape, Shape>(
      {{{41, 1, 70}, {7, 70}}, {{3, 1, 2100}, {23, 2100}}, {{3, 11, 1, 67}, {3, 1, 2, 67}}, {{301, 1, 64}, {53, 64}}}));
  const DType dtype = GENERATE(f32, i64);
  CAPTURE(left, right, dtype);
  check_against_interpreter([&, left = left, right = right](GraphBuilder& b) {
    return Values{along_rows(b, Op::reduce_sum, squared_differences(b, dtype, left, right))};
  });
}

TEST_CASE("a product with few columns runs along its left operand", "[cpu]") {
  const std::int64_t columns = GENERATE(3, 9);
  const Recipe recipe = [&](GraphBuilder& b) {
    Value *x = b.input(f32, {261, 259}), *turned = b.op(Op::transpose, {x}, {.axes = {1, 0}});
    return Values{b.op(Op::matmul, {x, b.input(f32, {259, columns})}),
                  b.op(Op::matmul, {turned, b.input(f32, {261, columns})})};
  };
  check_against_interpreter(recipe);
  CHECK(dump_of(recipe).find("reduce_sum") != std::string::npos);
}

TEST_CASE("a difference of pairs that has other readers keeps its layout for them", "[cpu]") {
  const Recipe recipe = [](GraphBuilder& b) {
    Value* squares = squared_differences(b, f32, {30, 1, 3}, {30, 3});
    return Values{along_rows(b, Op::reduce_sum, squares), b.op(Op::reduce_sum, {squares->node->operands[0]})};
  };
  check_against_interpreter(recipe);
  CHECK(is_turned(recipe));
}

TEST_CASE("the greatest of some products is equal to one of them", "[cpu]") {
  const Compiled gaps([](GraphBuilder& b) {
    Value* products = b.op(Op::multiply, {b.input(f32, {32, 1, 4}), b.input(f32, {32, 4})});
    Value* greatest = b.op(Op::reshape, {along_rows(b, Op::reduce_max, products)}, {.shape = {32, 32, 1}});
    return Values{along_rows(b, Op::reduce_min, b.op(Op::subtract, {greatest, products}))};
  });
  std::vector<float> factors(128);
  for (std::size_t i = 0; i < factors.size(); ++i) factors[i] = 1.F / static_cast<float>(i + 3);
  const Outcome outcome = gaps.run({array_of(factors, {32, 1, 4}), array_of(factors, {32, 4})});
  CHECK(elements_of<float>(outcome.results[0]) == std::vector<float>(1024, 0));
}

TEST_CASE("only small operands of short rows are transposed", "[cpu]") {
  const auto distances = [](const Shape& left, const Shape& right) {
    return [=](GraphBuilder& b) {
      return Values{along_rows(b, Op::reduce_sum, squared_differences(b, f32, left, right))};
    };
  };
  CHECK(is_turned(distances({100, 1, 8}, {32, 8})));
  CHECK_FALSE(is_turned(distances({100, 32, 8}, {32, 8})));
  CHECK_FALSE(is_turned(distances({100, 1, 500}, {32, 500})));
  CHECK_FALSE(is_turned(distances({100, 1, 8}, {2, 8})));
}

}  // namespace
}  // namespace graph::test
