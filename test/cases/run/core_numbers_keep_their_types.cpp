// Staged numbers convert, wrap, print and go through <cmath> as their C++ types do.
// traces: probe <= 1
// traces: in_order <= 1
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <graph/graph.hpp>
#include <iomanip>
using graph::print, graph::Tensor;

[[graph::function]] void probe(const Tensor& x) {
  const int n = x.item<int>();
  signed char tiny = 120;
  std::uint16_t word = 65530;
  tiny += n;
  word += n;
  const char letter = static_cast<char>('a' + std::abs(n));
  const bool flag = n;
  print(int{tiny}, word, letter, flag, flag + flag, -n / 4, -n % 4, 1LL << std::abs(n), ~n, n * 0.5f);
  const double v = n * 0.25;
  print(std::lround(v), std::trunc(v), std::atan2(v, 2), std::pow(v, 2), std::hypot(v, 3), std::ldexp(v, n),
        std::signbit(v));
  print(std::fmax(v, NAN), std::isnan(std::sqrt(v)), std::fmod(v, 2), std::copysign(1.0, v),
        std::exp(static_cast<float>(v)));
  print(std::fixed, std::setprecision(1), v, graph::tensor({v, 1.0}), std::min({n, 3, n * n}));
}

int noisy(int value) {
  print("made", value);
  return value;
}

[[graph::function]] int in_order(const Tensor& x) {
  return (noisy(x.item<int>()) - noisy(2)) * (noisy(3) > noisy(4) ? 1 : 2);
}

int main() {
  for (int x : {10, -6, 0}) probe(x);
  print(in_order(9));
}
