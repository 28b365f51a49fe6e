#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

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

/// Makes random elementwise expressions of three inputs, with the constants and the repeats that LLVM has rules for.
class Expressions {
 public:
  Expressions(GraphBuilder& b, DType dtype, const Shape& shape, unsigned seed) : b_(b), dtype_(dtype), random_(seed) {
    for (int i = 0; i < 3; ++i) inputs_.push_back(b.input(dtype, shape));
  }

  Value* next() {
    used_.clear();
    return tree(1 + static_cast<int>(random_() % 3));
  }

 private:
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }
  Value* number() {
    return b_.constant(Array::scalar(one_of<double>({0, -0.0, 1, -1, 2, -3, 0.5, kNan, -kNan}), dtype_));
  }
  Value* operand(int depth) {
    if (!used_.empty() && random_() % 3 == 0) return one_of(used_);
    return random_() % 4 == 0 ? number() : tree(depth);
  }

  Value* tree(int depth) { return used_.emplace_back(depth == 0 ? one_of(inputs_) : apply(depth - 1)); }

  Value* apply(int depth) {
    using enum Op;
    const Op op =
        one_of<Op>({negate, negate,  abs,     abs,   sqrt,      floor,    round,    exp,      log,      tanh,
                    sin,    cos,     cast,    add,   add,       subtract, subtract, multiply, multiply, divide,
                    divide, minimum, maximum, power, remainder, select,   select,   select});
    Value* first = tree(depth);
    if (op == cast)
      return b_.op(cast, {b_.op(cast, {first}, {.dtype = one_of<DType>({f32, f64, i32})})}, {.dtype = dtype_});
    if (op != select && op < add) return b_.op(op, {first});
    Values pair{first, operand(depth)};
    if (random_() % 2 == 0) std::swap(pair[0], pair[1]);
    if (op != select) return b_.op(op, pair);
    Value* condition = b_.op(one_of<Op>({less, less_equal, equal}), pair);
    Value* if_true = operand(depth);
    return b_.op(select, {condition, if_true, operand(depth)});
  }

  GraphBuilder& b_;
  DType dtype_;
  std::minstd_rand random_;
  Values inputs_, used_;
};

/// Each is run on every triple of some special numbers.
void check_same_bits(DType dtype, std::int64_t size, const Recipe& recipe) {
  const std::vector<double> numbers{kNan, -kNan, 0, -0.0, -2, std::numeric_limits<double>::infinity()};
  const Compiled eager(recipe, "interpreter"), compiled(recipe);
  for (std::size_t triple = 0; triple < 216; ++triple) {
    std::vector<Array> inputs;
    for (const std::size_t place : {1, 6, 36}) {
      const double number = numbers[triple / place % 6];
      inputs.push_back(dtype == f32 ? array_of(std::vector(size, static_cast<float>(number)), {size})
                                    : array_of(std::vector(size, number), {size}));
    }
    const std::vector<Array> expected = eager.run(inputs).results, actual = compiled.run(inputs).results;
    const auto wrong = std::ranges::mismatch(expected, actual, &Array::identical).in1 - expected.begin();
    CAPTURE(triple);
    REQUIRE(wrong == std::ssize(expected));
  }
}

TEST_CASE("elementwise work gives the interpreter's bits on NaNs, zeros and infinities", "[cpu]") {
  const DType dtype = GENERATE(f32, f64);
  const std::int64_t size = GENERATE(1, 18);
  for (unsigned seed = 1; seed <= 12; ++seed) {
    CAPTURE(dtype, size, seed);
    check_same_bits(dtype, size, [&](GraphBuilder& b) {
      Expressions expressions(b, dtype, {size}, seed);
      Values results(8);
      std::ranges::generate(results, [&] { return expressions.next(); });
      return results;
    });
  }
}

TEST_CASE("magnitudes, differences and extremes give the interpreter's NaN", "[cpu]") {
  const std::int64_t size = GENERATE(1, 3, 67);
  check_same_bits(f32, size, [&](GraphBuilder& b) {
    Value *x = b.input(f32, {size}), *y = b.input(f32, {size}), *z = b.input(f32, {size});
    Value *magnitude = b.op(Op::abs, {x}), *zero = b.scalar(0.F);
    return Values{b.op(Op::multiply, {magnitude, magnitude}),
                  b.op(Op::divide, {magnitude, magnitude}),
                  b.op(Op::select, {b.op(Op::less_equal, {y, zero}), b.op(Op::subtract, {zero, y}), y}),
                  b.op(Op::select, {b.op(Op::less, {z, zero}), b.op(Op::add, {x, y}), b.op(Op::subtract, {x, y})}),
                  b.op(Op::subtract, {b.scalar(2.F), b.op(Op::subtract, {x, z})}),
                  b.op(Op::subtract, {z, b.op(Op::divide, {b.scalar(2.F), y})}),
                  b.op(Op::reduce_max, {z}),
                  b.op(Op::reduce_min, {z})};
  });
}

}  // namespace
}  // namespace graph::test
