// Derivatives over the whole range of `f32` and `f64`, against their formulas in `long double`.
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "ops/modes.h"

namespace graph::testing {
namespace {

using In = const Tensor&;
using Real = long double;
using Point = std::array<Real, 3>;

/// A function of up to three numbers at one point.
struct Exact {
  Real value;
  Point gradient;
  /// By how much the function magnifies a rounding of its arguments, where that is far above 1.
  Real condition = 0;
  /// An error this small counts as none, where a small component comes from larger terms.
  Real negligible = 0;
};

struct Case {
  const char* name;
  /// Of a matrix with a point in each row.
  Tensor (*function)(In);
  Exact (*exact)(Real, Real, Real);
};

Tensor first(In x) { return x.at(1, 0); }
Tensor second(In x) { return x.at(1, 1); }
Tensor matrices(In x) { return reshape(x, {-1, 1, 1}); }
Real logistic(Real x) { return 1 / (1 + std::exp(-x)); }
Real largest(Real a, Real b, Real c) { return std::max({std::abs(a), std::abs(b), std::abs(c)}); }

Exact power(Real base, Real exponent) {
  const Real value = std::pow(base, exponent);
  return {value, {exponent * value / base, value * std::log(base)}};
}

Exact power_of_constant(Real base, Real exponent) {
  const Exact both = power(base, exponent);
  return {both.value, {both.gradient[0]}};
}

/// Each element's share of the sum of exponentials, with the logarithm of that sum as the value.
Exact shares(Real a, Real b, Real c) {
  const Real peak = std::max({a, b, c}), total = std::exp(a - peak) + std::exp(b - peak) + std::exp(c - peak);
  return {peak + std::log(total),
          {std::exp(a - peak) / total, std::exp(b - peak) / total, std::exp(c - peak) / total},
          std::min(peak - std::min({a, b, c}), 750.L)};
}

// clang-format off
const std::vector<Case> kElementwise{
    {"negate", [](In x) { return -first(x); }, [](Real a, Real, Real) { return Exact{-a, {-1}}; }},
    {"abs", [](In x) { return abs(first(x)); },
     [](Real a, Real, Real) { return Exact{std::abs(a), {std::copysign(1.L, a)}}; }},
    {"sqrt", [](In x) { return sqrt(first(x)); }, [](Real a, Real, Real) { return power_of_constant(a, 0.5); }},
    {"rsqrt", [](In x) { return rsqrt(first(x)); }, [](Real a, Real, Real) { return power_of_constant(a, -0.5); }},
    {"square", [](In x) { return square(first(x)); }, [](Real a, Real, Real) { return Exact{a * a, {2 * a}}; }},
    {"exp", [](In x) { return exp(first(x)); }, [](Real a, Real, Real) { return Exact{std::exp(a), {std::exp(a)}}; }},
    {"log", [](In x) { return log(first(x)); }, [](Real a, Real, Real) { return Exact{std::log(a), {1 / a}}; }},
    {"log1p", [](In x) { return log1p(first(x)); },
     [](Real a, Real, Real) { return Exact{std::log1p(a), {1 / (1 + a)}}; }},
    {"sin", [](In x) { return sin(first(x)); }, [](Real a, Real, Real) { return Exact{std::sin(a), {std::cos(a)}}; }},
    {"cos", [](In x) { return cos(first(x)); }, [](Real a, Real, Real) { return Exact{std::cos(a), {-std::sin(a)}}; }},
    {"tanh", [](In x) { return tanh(first(x)); },
     [](Real a, Real, Real) { return Exact{std::tanh(a), {1 / std::cosh(a) / std::cosh(a)}}; }},
    {"erf", [](In x) { return erf(first(x)); },
     [](Real a, Real, Real) {
       return Exact{std::erf(a), {2 * std::numbers::inv_sqrtpi_v<Real> * std::exp(-a * a)}, std::min(a * a, 750.L)};
     }},
    {"sigmoid", [](In x) { return sigmoid(first(x)); },
     [](Real a, Real, Real) { return Exact{logistic(a), {logistic(a) * logistic(-a)}}; }},
    {"nn::softplus", [](In x) { return nn::softplus(first(x)); },
     [](Real a, Real, Real) { return Exact{std::max(a, 0.L) + std::log1p(std::exp(-std::abs(a))), {logistic(a)}}; }},
    {"softplus", [](In x) { return maximum(first(x), 0) + log1p(exp(-abs(first(x)))); },
     [](Real a, Real, Real) { return Exact{std::max(a, 0.L) + std::log1p(std::exp(-std::abs(a))), {logistic(a)}}; }},
    {"add", [](In x) { return first(x) + second(x); }, [](Real a, Real b, Real) { return Exact{a + b, {1, 1}}; }},
    {"subtract", [](In x) { return first(x) - second(x); }, [](Real a, Real b, Real) { return Exact{a - b, {1, -1}}; }},
    {"multiply", [](In x) { return first(x) * second(x); }, [](Real a, Real b, Real) { return Exact{a * b, {b, a}}; }},
    {"divide", [](In x) { return first(x) / second(x); },
     [](Real a, Real b, Real) { return Exact{a / b, {1 / b, -a / b / b}}; }},
    {"remainder", [](In x) { return first(x) % second(x); },
     [](Real a, Real b, Real) { return Exact{std::fmod(a, b), {1, -std::round((a - std::fmod(a, b)) / b)}}; }},
    {"pow", [](In x) { return pow(first(x), second(x)); }, [](Real a, Real b, Real) { return power(a, b); }},
    {"cube", [](In x) { return pow(first(x), 3); }, [](Real a, Real, Real) { return power_of_constant(a, 3); }},
    {"inverse square", [](In x) { return pow(first(x), -2); },
     [](Real a, Real, Real) { return power_of_constant(a, -2); }},
    {"maximum", [](In x) { return maximum(first(x), second(x)); },
     [](Real a, Real b, Real) { return Exact{std::max(a, b), {a > b ? 1.L : 0, b > a ? 1.L : 0}}; }},
    {"minimum", [](In x) { return minimum(first(x), second(x)); },
     [](Real a, Real b, Real) { return Exact{std::min(a, b), {a < b ? 1.L : 0, b < a ? 1.L : 0}}; }},
};

const std::vector<Case> kAlongRows{
    {"prod", [](In x) { return prod(x, 1); },
     [](Real a, Real b, Real c) { return Exact{a * b * c, {b * c, a * c, a * b}}; }},
    {"norm", [](In x) { return norm(x, 1); },
     [](Real a, Real b, Real c) {
       const Real length = std::hypot(a, b, c);
       return Exact{length, {a / length, b / length, c / length}, 0, 1e-100L};
     }},
    {"logsumexp", [](In x) { return logsumexp(x, 1); }, shares},
    {"softmax", [](In x) { return first(softmax(x)); },
     [](Real a, Real b, Real c) {
       const Exact all = shares(a, b, c);
       const auto [p, q, r] = all.gradient;
       return Exact{p, {p * (q + r), -p * q, -p * r}, all.condition};
     }},
    {"log_softmax", [](In x) { return first(log_softmax(x)); },
     [](Real a, Real b, Real c) {
       const Exact all = shares(a, b, c);
       const auto [p, q, r] = all.gradient;
       return Exact{p > 0.5L ? std::log1p(-q - r) : a - all.value, {q + r, -q, -r}, all.condition};
     }},
    {"variance", [](In x) { return mean(square(x - mean(x, 1, true)), 1); },
     [](Real a, Real b, Real c) {
       const Real mean = (a + b + c) / 3, p = a - mean, q = b - mean, r = c - mean;
       return Exact{(p * p + q * q + r * r) / 3, {2 * p / 3, 2 * q / 3, 2 * r / 3}, 0, 1e-6L * largest(a, b, c)};
     }},
    {"cumsum", [](In x) { return second(cumsum(x)); }, [](Real a, Real b, Real) { return Exact{a + b, {1, 1}}; }},
    {"matmul", [](In x) { return reshape(matmul(matrices(first(x)), matrices(second(x))), {-1}); },
     [](Real a, Real b, Real) { return Exact{a * b, {b, a}}; }},
    // The matrix's gradient comes from that of the right side, so the pivot is kept large enough for both to be finite.
    {"solve", [](In x) { return reshape(solve(matrices(abs(second(x)) + 0x1p-120), matrices(first(x))), {-1}); },
     [](Real a, Real b, Real) {
       const Real pivot = std::abs(b) + 0x1p-120L;
       return Exact{a / pivot, {1 / pivot, -a / pivot / std::copysign(pivot, b)}};
     }},
    {"cholesky", [](In x) { return reshape(cholesky(matrices(abs(first(x)))), {-1}); },
     [](Real a, Real, Real) { return Exact{std::sqrt(std::abs(a)), {std::sqrt(std::abs(a)) / (2 * a)}}; }},
};
// clang-format on

/// Of every magnitude, with more of them near 1 and wherever `exp` is finite.
template <class T>
std::vector<T> spread_of_numbers(std::size_t count) {
  using Limits = std::numeric_limits<T>;
  std::mt19937_64 random(Limits::digits);  // NOLINT(bugprone-random-generator-seed): a test must repeat.
  std::uniform_real_distribution<T> unit(-1, 1);
  std::uniform_int_distribution<int> exponent(Limits::min_exponent - Limits::digits, Limits::max_exponent - 1),
      kind(0, 4);
  std::vector<T> numbers;
  while (numbers.size() < count) {
    const T any = std::ldexp(T{1}, exponent(random));
    const T number = unit(random) * std::array<T, 5>{any, any, 2, 20, std::log(Limits::max())}[kind(random)];
    if (number != 0) numbers.push_back(number);
  }
  return numbers;
}

/// Far enough inside the dtype's range that a few roundings cannot leave it.
template <class T>
bool is_well_within_range(Real x) {
  return std::abs(x) > 8 * Real{std::numeric_limits<T>::min()} && std::abs(x) < std::numeric_limits<T>::max() / 8;
}

template <class T>
bool is_accurate(T found, Real exact, Real condition, Real negligible) {
  using Limits = std::numeric_limits<T>;
  if (std::isnan(exact)) return std::isnan(found);
  if (std::abs(exact) >= Limits::max() / 8) return found * std::copysign(1.L, exact) >= Limits::max() / 16;
  return std::abs(found - exact) <= (8 + condition) * Limits::epsilon() * std::abs(exact) + Limits::min() + negligible;
}

/// Wherever the function's value is in range. With `of_logarithm`, the gradient that arrives is one over that value,
/// as from `log`, and so it spans the range too.
template <class T>
void check_case(const std::string& mode, const Case& each, bool of_logarithm) {
  constexpr std::int64_t kPoints = 20'000;
  const std::vector<T> numbers = spread_of_numbers<T>(3 * kPoints);
  std::vector<Exact> exact;
  std::vector<T> weights;
  for (std::size_t i = 0; i < numbers.size(); i += 3) {
    const Real value = exact.emplace_back(each.exact(numbers[i], numbers[i + 1], numbers[i + 2])).value;
    weights.push_back(!is_well_within_range<T>(value) ? 0 : of_logarithm ? static_cast<T>(1 / value) : 1);
  }
  const auto differentiate = [&](const Tensors& in) {
    return Tensors{grad([&](In x) { return sum(each.function(x) * in[1]); }, in[0])};
  };
  const std::vector<T> found =
      run(mode, differentiate, {tensor(numbers, {kPoints, 3}), tensor(weights)})[0].template to_vector<T>();
  std::size_t compared = 0, wrong = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Exact& at = exact[i / 3];
    const Real weight = weights[i / 3], wanted = weight * at.gradient[i % 3];
    if (weight == 0) continue;
    ++compared;
    if (is_accurate(found[i], wanted, at.condition, at.negligible * std::abs(weight)) || ++wrong > 3) continue;
    const T* point = &numbers[i / 3 * 3];
    UNSCOPED_INFO("by argument " << i % 3 << " at " << point[0] << ", " << point[1] << ", " << point[2] << ": "
                                 << found[i] << " for " << wanted << ", off by " << found[i] / wanted - 1);
  }
  CAPTURE(mode, each.name, of_logarithm);
  CHECK(wrong == 0);
  CHECK(compared > kPoints / 2);
}

}  // namespace

TEMPLATE_TEST_CASE("derivatives are accurate over the whole range of the dtype", "", float, double) {
  const std::string mode = each_mode();
  for (const Case& each : kElementwise) {
    check_case<TestType>(mode, each, false);
    check_case<TestType>(mode, each, true);
  }
  for (const Case& each : kAlongRows) check_case<TestType>(mode, each, false);
}

TEST_CASE("the second derivative of tanh is accurate near zero and in the tails") {
  const std::vector<double> points{-300, -20, -1.01, -1e-9, 1e-200, 0.99, 5};
  const auto cotangent = [](In x) { return sum(grad([](In y) { return sum(tanh(y)); }, x)); };
  const Tensor found =
      run(each_mode(), [&](const Tensors& in) { return Tensors{grad(cotangent, in[0])}; }, {tensor(points)})[0];
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Real x = points[i];
    CAPTURE(x);
    CHECK(is_accurate(found[i].item<double>(), -2 * std::tanh(x) / std::cosh(x) / std::cosh(x), 0, 0));
  }
}

TEST_CASE("the gradient of a long product does not drift out of range") {
  // Rounded one by one, the factors' logarithms would add up to -3,000.
  const Tensor factors = reshape(broadcast_to(tensor({1.4, 1.4, 1 / 1.96}), {3000, 3}), {-1});
  const auto differentiate = [](const Tensors& in) { return Tensors{grad([](In x) { return prod(x); }, in[0])}; };
  CHECK(max(abs(run(each_mode_and_size(), differentiate, {factors})[0] * factors - 1)).item<double>() < 1e-10);
}

TEST_CASE("the gradient of a product at an element that is not finite is the product of the others") {
  const double infinity = std::numeric_limits<double>::infinity(), nan = std::numeric_limits<double>::quiet_NaN();
  const auto differentiate = [](const Tensors& in) {
    return Tensors{grad([](In x) { return sum(prod(x, 1)); }, in[0])};
  };
  const Tensor factors =
      stack({tensor({-infinity, 2.0, 4.0}), tensor({nan, 2.0, 4.0}), tensor({infinity, -infinity, 4.0})});
  CHECK(text(run(each_mode_and_size(), differentiate, {factors})[0]) ==
        "[[8, -inf, -inf], [8, nan, nan], [-inf, inf, -inf]]");
}

}  // namespace graph::testing
