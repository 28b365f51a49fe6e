// The functions that replace CUDA's, where those miss exact results.
#include <cmath>
#include <limits>
#include <numbers>

#include "cuda/gpu.h"

namespace graph::test {
namespace {

/// A row of results for each pair of numbers.
template <class T>
[[graph::function]] Tensor of_numbers(const Tensor& xs, const Tensor& ys) {
  Tensor results = zeros_like(broadcast_to(expand_dims(xs, 1), {xs.shape(0), 11}));
  for (int i = 0; i < xs.shape(0); ++i) {
    const T x = xs[i].template item<T>(), y = ys[i].template item<T>();
    results[i] =
        stack({std::pow(x, y), std::log(x), std::log2(x), std::log10(x), std::cbrt(x), std::hypot(x, y), std::exp(y),
               std::exp2(y), std::pow(T{10}, y), std::tgamma(std::floor(y)), std::fma(x, y, -x * y)})
            .to(cuda);
  }
  return results;
}

template <class T>
std::vector<long double> exactly(T x, T y) {
  const long double a = x, b = y;
  return {std::pow(a, b),          std::log(a), std::log2(a), std::log10(a),     std::cbrt(a),
          std::hypot(a, b),        std::exp(b), std::exp2(b), std::pow(10.L, b), std::tgamma(std::floor(b)),
          std::fma(x, y, -(x * y))};
}

/// In units of the last place.
template <class T>
void check_error(const std::vector<T>& xs, const std::vector<T>& ys, long double allowed) {
  const auto found = of_numbers<T>(tensor(xs).to(cuda), tensor(ys).to(cuda)).template to_vector<T>();
  auto next = found.begin();
  for (std::size_t i = 0; i < xs.size(); ++i) {
    for (const long double exact : exactly(xs[i], ys[i])) {
      const T actual = *next++, rounded = static_cast<T>(exact), size = std::abs(rounded);
      if (std::isnan(rounded) ? std::isnan(actual) : actual == rounded) continue;
      const auto function = (next - found.begin() - 1) % 11;
      CAPTURE(function, xs[i], ys[i], actual, exact);
      const T unit = std::nextafter(size, std::numeric_limits<T>::infinity()) - size;
      REQUIRE(std::abs(actual - exact) <= (std::isnormal(rounded) ? allowed : 1) * unit);
    }
  }
}

TEMPLATE_TEST_CASE("functions of numbers round correctly on the GPU, so exact results are exact", "", float, double) {
  using Limits = std::numeric_limits<TestType>;
  std::vector<TestType> xs, ys;
  const auto add = [&](long double x, long double y) {
    xs.push_back(static_cast<TestType>(x));
    ys.push_back(static_cast<TestType>(y));
  };
  for (const int base : {2, 3, 5, 10, -7}) {
    for (int exponent = -5; exponent < 23; ++exponent) {
      add(base, exponent);
      add(std::pow(base, exponent), 1.L / exponent);
    }
  }
  for (int step = 1; step < 500; ++step) {
    add(std::exp(std::log(Limits::max()) * std::sin(step)), std::cos(step));
    add(1 + std::sin(step) / 2, std::log(Limits::max()) * std::cos(step * std::numbers::e));
  }
  const std::vector<TestType> edges{
      0, 1, 3, 0.5, Limits::infinity(), Limits::quiet_NaN(), Limits::max(), Limits::denorm_min()};
  for (const TestType x : edges) {
    for (const TestType y : edges) {
      for (const int signs : {0, 1, 2, 3}) add(signs % 2 == 0 ? x : -x, signs < 2 ? y : -y);
    }
  }
  check_error(xs, ys, 0.51);
}

[[graph::function]] Tensor whole_power(const Tensor& base, const Tensor& exponent) {
  return astype(pow(base, exponent), i64);
}

TEST_CASE("whole powers of tensors are exact on the GPU, eagerly too") {
  const Tensor bases = expand_dims(arange(20, i64), 1), exponents = arange(12, i64);
  run_eagerly(GENERATE(true, false));
  const Tensor found = whole_power(astype(bases, f64).to(cuda), astype(exponents, f64).to(cuda));
  run_eagerly(false);
  CHECK(same_elements(found, pow(bases, exponents)));
}

}  // namespace
}  // namespace graph::test
