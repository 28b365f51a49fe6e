#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "jit/compiled.h"
#include "support/catch.h"

namespace graph::test {
namespace {

template <class T>
std::vector<T> mapped(Op op, const std::vector<T>& arguments, std::string_view backend) {
  const Compiled function(
      [&](GraphBuilder& b) { return Values{b.op(op, {b.input(dtype_of<T>(), {arguments.size()})})}; }, backend);
  return elements_of<T>(function.run({array_of(arguments)}).results[0]);
}

long double exactly(Op op, long double x) {
  if (op == Op::exp) return std::exp(x);
  if (op == Op::log || op == Op::log1p) return op == Op::log ? std::log(x) : std::log1p(x);
  if (op == Op::sin || op == Op::cos) return op == Op::sin ? std::sin(x) : std::cos(x);
  return op == Op::erf ? std::erf(x) : std::tanh(x);
}

/// Of every magnitude from denormals up, with more of them near 1, and wherever `exp` is finite.
template <class T>
std::vector<T> spread_of_arguments() {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(Limits::digits);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  std::uniform_real_distribution<T> unit(-1, 1);
  std::uniform_int_distribution<int> exponent(Limits::min_exponent - Limits::digits, Limits::max_exponent - 1);
  std::vector<T> arguments;
  for (int round = 0; round < 50'000; ++round) {
    arguments.insert(arguments.end(), {std::ldexp(unit(random), exponent(random)), 2 * unit(random), 20 * unit(random),
                                       -std::log(Limits::denorm_min()) * unit(random)});
  }
  // Where `sin` and `cos` cross zero.
  for (int turns = 1; turns < 3000; ++turns) arguments.push_back(static_cast<T>(turns * std::numbers::pi / 2));
  return arguments;
}

/// In units of the last place. Infinite when the two disagree about NaN or overflow.
template <class T>
long double error_of(T actual, long double exact) {
  const auto rounded = static_cast<T>(exact);
  if (actual == rounded || (std::isnan(actual) && std::isnan(rounded))) return 0;
  if (!std::isfinite(actual) || !std::isfinite(rounded)) return std::numeric_limits<long double>::infinity();
  const T size = std::abs(rounded);
  return std::abs(actual - exact) / (std::nextafter(size, std::numeric_limits<T>::infinity()) - size);
}

TEMPLATE_TEST_CASE("vector math is within its stated error", "[cpu]", float, double) {
  const auto [op, allowed] = GENERATE(table<Op, double>(
      {{Op::exp, 1.5}, {Op::log, 1.5}, {Op::log1p, 1.5}, {Op::sin, 2.5}, {Op::cos, 2.5}, {Op::tanh, 3}, {Op::erf, 2}}));
  const char* backend = GENERATE("interpreter", "jit");
  const std::vector<TestType> arguments = spread_of_arguments<TestType>();
  const std::vector<TestType> results = mapped(op, arguments, backend);
  long double worst = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    worst = std::max(worst, error_of(results[i], exactly(op, arguments[i])));
  }
  CAPTURE(op, backend);
  CHECK(worst <= allowed);
}

TEMPLATE_TEST_CASE("vector math keeps the special values", "[cpu]", float, double) {
  using Limits = std::numeric_limits<TestType>;
  const Op op = GENERATE(Op::exp, Op::log, Op::log1p, Op::sin, Op::cos, Op::tanh, Op::erf);
  std::vector<TestType> arguments{Limits::quiet_NaN(), Limits::infinity(), Limits::max(), Limits::denorm_min(), 0};
  for (std::size_t i = 0, count = arguments.size(); i < count; ++i) arguments.push_back(-arguments[i]);
  const std::vector<TestType> results = mapped(op, arguments, GENERATE("interpreter", "jit"));
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const long double exact = exactly(op, arguments[i]);
    CAPTURE(op, arguments[i], results[i]);
    CHECK(error_of(results[i], exact) == 0);
    CHECK((std::isnan(exact) || std::signbit(results[i]) == std::signbit(exact)));
  }
}

template <class T>
std::vector<T> powers(const std::vector<T>& bases, const std::vector<T>& exponents, std::string_view backend) {
  const Compiled function(
      [&](GraphBuilder& b) {
        return Values{
            b.op(Op::power, {b.input(dtype_of<T>(), {bases.size()}), b.input(dtype_of<T>(), {bases.size()})})};
      },
      backend);
  return elements_of<T>(function.run({array_of(bases), array_of(exponents)}).results[0]);
}

TEMPLATE_TEST_CASE("vector pow is within its stated error, up to overflow", "[cpu]", float, double) {
  std::vector<TestType> bases = spread_of_arguments<TestType>(), exponents;
  const TestType most = -std::log(std::numeric_limits<TestType>::denorm_min());
  for (std::size_t i = 0; i < bases.size(); ++i) {
    const TestType exponent = most * std::sin(static_cast<TestType>(i)) / std::log(std::abs(bases[i]));
    // An exponent of 3 gives `x * x * x`, with its two roundings.
    exponents.push_back(bases[i] > 0 ? exponent : (std::round(exponent) == 3 ? 5 : std::round(exponent)));
  }
  const std::vector<TestType> results = powers(bases, exponents, GENERATE("interpreter", "jit"));
  long double worst = 0;
  for (std::size_t i = 0; i < bases.size(); ++i) {
    worst = std::max(worst, error_of(results[i], std::pow<long double>(bases[i], exponents[i])));
  }
  CHECK(worst <= 1.5);
}

TEMPLATE_TEST_CASE("vector pow keeps the special values, and exact powers", "[cpu]", float, double) {
  using Limits = std::numeric_limits<TestType>;
  std::vector<TestType> values{Limits::quiet_NaN(), Limits::infinity(), Limits::max(), 0, 0.25, 1, 4, 5, 7, 9, 16};
  for (std::size_t i = 0, count = values.size(); i < count; ++i) values.push_back(-values[i]);
  std::vector<TestType> bases, exponents;
  for (const TestType base : values) {
    bases.insert(bases.end(), values.size(), base);
    exponents.insert(exponents.end(), values.begin(), values.end());
  }
  const std::vector<TestType> results = powers(bases, exponents, GENERATE("interpreter", "jit"));
  for (std::size_t i = 0; i < bases.size(); ++i) {
    const long double exact = std::pow<long double>(bases[i], exponents[i]);
    CAPTURE(bases[i], exponents[i], results[i]);
    CHECK(error_of(results[i], exact) <= (exact == static_cast<TestType>(exact) ? 0 : 1));
    CHECK((std::isnan(exact) || std::signbit(results[i]) == std::signbit(exact)));
  }
}

TEMPLATE_TEST_CASE("numbers get the very bits that C++ gives them", "[cpu]", float, double) {
  const auto recipe = [](GraphBuilder& b) {
    Value* x = b.input(dtype_of<TestType>());
    Value* y = b.input(dtype_of<TestType>());
    return Values{b.op(Op::subtract, {b.op(Op::multiply, {x, y}), b.scalar(TestType{1})}), b.op(Op::exp, {x}),
                  b.op(Op::tanh, {x}), b.op(Op::power, {x, y}), b.op(Op::libm, {x, y}, {.function = "atan2"})};
  };
  check_against_interpreter(recipe, {Array::scalar(TestType{0.1F}), Array::scalar(1 / TestType{0.1F})});
}

/// The bits of each element, with one pattern for every NaN.
template <class T>
std::vector<std::uint64_t> bits_of(const Array& array) {
  std::vector<std::uint64_t> bits;
  for (const double x : elements_of<T>(array)) bits.push_back(std::isnan(x) ? 1 : std::bit_cast<std::uint64_t>(x));
  return bits;
}

template <class T>
void check_bits(const Recipe& recipe, const std::vector<Array>& inputs) {
  const Outcome expected = Compiled(recipe, "interpreter").run(inputs), actual = Compiled(recipe).run(inputs);
  for (std::size_t result = 0; result < expected.results.size(); ++result) {
    CAPTURE(result);
    const bool are_equal = bits_of<T>(expected.results[result]) == bits_of<T>(actual.results[result]);
    CHECK(are_equal);
  }
}

TEMPLATE_TEST_CASE("a constant operand changes no bit of a result", "[cpu]", float, double) {
  using Limits = std::numeric_limits<TestType>;
  std::vector<TestType> arguments = spread_of_arguments<TestType>();
  arguments.resize(4000);
  arguments.insert(arguments.end(), {0, -TestType{0}, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()});
  const Op op = GENERATE(Op::add, Op::subtract, Op::multiply, Op::divide, Op::power, Op::minimum, Op::maximum);
  const auto recipe = [&](GraphBuilder& b) {
    Value* x = b.input(dtype_of<TestType>(), {arguments.size()});
    Values results;
    for (const double number : {-1.0, -0.0, 0.0, 0.5, 2.0, 3.0, 8.0, 10.0}) {
      Value* constant = b.scalar(static_cast<TestType>(number));
      results.insert(results.end(), {b.op(op, {x, constant}), b.op(op, {constant, x})});
    }
    return results;
  };
  CAPTURE(op);
  check_bits<TestType>(recipe, {array_of(arguments)});
}

TEST_CASE("the largest of zeros is -0 only if all are, and the smallest if any is") {
  const std::int64_t length = GENERATE(2, 5, 100, 100'000);
  const char* backend = GENERATE("interpreter", "jit");
  const Compiled extremes(
      [&](GraphBuilder& b) {
        Value* x = b.input(f32, {length});
        Value* negated = b.op(Op::negate, {x});
        return Values{b.op(Op::reduce_max, {x}), b.op(Op::reduce_min, {negated}), b.op(Op::argmax, {x})};
      },
      backend);
  for (const std::int64_t odd_one : {std::int64_t{0}, length / 2, length - 1, length}) {
    std::vector zeros(length, -0.F);
    if (odd_one < length) zeros[odd_one] = 0;
    const Outcome found = extremes.run({array_of(zeros)});
    CAPTURE(backend, length, odd_one);
    CHECK(std::signbit(elements_of<float>(found.results[0])[0]) == (odd_one == length));
    CHECK(std::signbit(elements_of<float>(found.results[1])[0]) == (odd_one < length));
  }
}

TEST_CASE("a product with two readers is rounded alike for both") {
  const Compiled gap([](GraphBuilder& b) {
    Value* scaled = b.op(Op::multiply, {b.input(f32, {20}), b.scalar(0.7F)});
    return Values{b.op(Op::subtract, {scaled, b.op(Op::reduce_max, {scaled})})};
  });
  CHECK(elements_of<float>(gap.run({array_of(std::vector(20, 1e30F))}).results[0]) == std::vector(20, 0.0F));
}

TEMPLATE_TEST_CASE("integer ops are total at the ends of their range", "", std::uint8_t, std::int32_t, std::int64_t) {
  using Limits = std::numeric_limits<TestType>;
  const std::vector<TestType> edges{0, 1, 2, 7, 8, 32, 64, static_cast<TestType>(-1), Limits::min(), Limits::max()};
  const Shape column{edges.size(), 1};
  const auto recipe = [&](GraphBuilder& b) {
    const Values operands{b.input(dtype_of<TestType>(), column), b.input(dtype_of<TestType>(), {edges.size()})};
    Values results;
    for (const Op op : {Op::divide, Op::remainder, Op::power, Op::shift_left, Op::shift_right, Op::multiply}) {
      results.push_back(b.op(op, operands));
    }
    return results;
  };
  check_against_interpreter(recipe, {array_of(edges, column), array_of(edges)});
}

TEMPLATE_TEST_CASE("integer division is exact next to large multiples", "", std::int32_t, std::uint32_t) {
  constexpr TestType kMost = std::numeric_limits<TestType>::max();
  std::vector<TestType> dividends, divisors;
  for (TestType divisor = 1; divisor < kMost / 3; divisor += divisor / 7 + 1) {
    for (const TestType sign : {TestType{1}, static_cast<TestType>(-1)}) {
      for (const TestType below : {0, 1}) {
        dividends.push_back(sign * (kMost / divisor * divisor - below));
        divisors.push_back(divisor);
      }
    }
  }
  const auto recipe = [&](GraphBuilder& b) {
    const Values operands{b.input(dtype_of<TestType>(), {divisors.size()}),
                          b.input(dtype_of<TestType>(), {divisors.size()})};
    return Values{b.op(Op::divide, operands), b.op(Op::remainder, operands)};
  };
  check_against_interpreter(recipe, {array_of(dividends), array_of(divisors)});
}

TEST_CASE("a cast to an integer saturates") {
  const std::vector<double> edges{std::nan(""), -0.9,    255.9,  256,    -0x1p31, 0x1p31,
                                  0x1p32,       -0x1p63, 0x1p63, 0x1p64, -1e300};
  const auto recipe = [&](GraphBuilder& b) {
    Value* x = b.input(f64, {edges.size()});
    Values results;
    for (Value* source : {x, b.op(Op::cast, {x}, {.dtype = f32})}) {
      for (const DType dtype : {boolean, u8, i32, u32, i64, u64})
        results.push_back(b.op(Op::cast, {source}, {.dtype = dtype}));
    }
    return results;
  };
  check_against_interpreter(recipe, {array_of(edges)});
  const Recipe of_number = [](GraphBuilder& b) {
    Value* x = b.input(f64);
    return Values{b.op(Op::cast, {x}, {.dtype = i32}), b.op(Op::cast, {x}, {.dtype = i64})};
  };
  const Compiled actual(of_number), expected(of_number, "interpreter");
  for (const double edge : edges) check_outcome(expected.run({Array::scalar(edge)}), actual.run({Array::scalar(edge)}));
}

}  // namespace
}  // namespace graph::test
