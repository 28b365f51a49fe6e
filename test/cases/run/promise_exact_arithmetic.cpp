// Elementwise arithmetic, and the functions of <cmath> that are exact, give the bits that eager code gives.
#include <cmath>
#include <graph/graph.hpp>
using graph::print, graph::Tensor;

[[graph::function]] Tensor leg(const Tensor& c, const Tensor& a) { return sqrt(c * c - a * a); }

[[graph::function]] Tensor parallel(const Tensor& ax, const Tensor& ay, const Tensor& bx, const Tensor& by) {
  return ax * by - ay * bx == 0;
}

[[graph::function]] Tensor spread(const Tensor& x) { return sqrt(mean(x * x, 1) - mean(x, 1) * mean(x, 1)); }

[[graph::function]] Tensor powers(const Tensor& x) {
  return graph::stack({pow(x, 2), pow(x, 3), pow(x, -1), pow(x, 0.5), pow(8, x), pow(10, x), x / 3, x * 0.1 + 0.7});
}

[[graph::function]] Tensor inverses_of_zeros(const Tensor& zeros) {
  return 1 / graph::stack({relu(-zeros)[0], minimum(zeros, -0.0)[0], max(-zeros), min(graph::concat({-zeros, zeros}))});
}

[[graph::function]] Tensor of_numbers(const Tensor& x, int exponent) {
  const double a = x[0].item<double>(), b = x[1].item<double>(), t = x[2].item<double>();
  return graph::stack({std::fma(a, b, -(a * b)), std::lerp(a, b, t), std::lerp(a, b + 2, t + 1), std::hypot(a, b, t),
                       std::ldexp(a * 1e-300, exponent), std::ldexp(b, -exponent * 25), a * b + t});
}

int differences(const auto& function, const auto&... arguments) {
  const Tensor as_called = function(arguments...);
  graph::run_eagerly(true);
  const Tensor eager = function(arguments...);
  graph::run_eagerly(false);
  return sum(as_called != eager).template item<int>();
}

int main() {
  const Tensor x = graph::linspace(0.1, 0.9, 64), same = x + 0;
  print("NaNs:", sum(isnan(leg(x, same))));
  print("parallel:", sum(parallel(x, x * 3, same, same * 3)));
  print("NaN spreads of constant rows:", sum(isnan(spread(graph::stack({x, same}, 1)))));
  print(inverses_of_zeros(graph::zeros({20})));
  graph::Generator random;
  int wrong = 0;
  for (int i = 0; i < 300; ++i) wrong += differences(of_numbers, normal(random, {3}, graph::f64), i % 100 - 50);
  print("numbers that differ:", wrong);
  print("powers that differ:", differences(powers, 9 * uniform(random, {5000}, graph::f64)));
}
