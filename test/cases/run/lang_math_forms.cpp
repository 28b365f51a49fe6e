// <bit>, <numeric>, <utility> and the rarer functions of <cmath> on staged numbers, at the edges of each type.
// traces: floats <= 1
#include <bit>
#include <cmath>
#include <cstdint>
#include <graph/graph.hpp>
#include <limits>
#include <numeric>
#include <utility>
using graph::print, graph::Tensor;

template <class T>
void show_bits(T x, int count) {
  print(std::popcount(x), std::has_single_bit(x), +std::bit_width(x), +std::bit_floor(x), +std::bit_ceil(T(x / 2)),
        std::countl_zero(x), std::countl_one(x), std::countr_zero(x), std::countr_one(x), +std::rotl(x, count),
        +std::rotr(x, count));
}

[[graph::function]] void bits(const Tensor& x, const Tensor& count) {
  show_bits(x.item<std::uint8_t>(), count.item<int>());
  show_bits(x.item<std::uint16_t>(), count.item<int>());
  show_bits(x.item<std::uint32_t>(), count.item<int>());
  show_bits(x.item<std::uint64_t>(), count.item<int>());
  print(__builtin_popcountll(x.item<std::uint64_t>()), __builtin_clz(x.item<unsigned>() | 1));
}

template <class A, class B>
void compare(A a, B b) {
  print(std::cmp_equal(a, b), std::cmp_not_equal(a, b), std::cmp_less(a, b), std::cmp_less_equal(a, b),
        std::cmp_greater(a, b), std::cmp_greater_equal(a, b), std::midpoint(a, A(b)), std::midpoint(b, B(a)));
}

[[graph::function]] void integers(const Tensor& a, const Tensor& b) {
  compare(a.item<int>(), b.item<unsigned>());
  compare(a.item<std::uint64_t>(), b.item<short>());
  compare(a.item<std::int64_t>(), b.item<std::int64_t>());
}

[[graph::function]] void floats(const Tensor& first, const Tensor& second) {
  const double a = first.item<double>(), b = second.item<double>();
  const int power = std::ilogb(a), kind = std::fpclassify(a);
  print(power == FP_ILOGB0 || power == FP_ILOGBNAN ? -1 : power, kind == FP_NAN, kind == FP_INFINITE, kind == FP_ZERO,
        kind == FP_SUBNORMAL, kind == FP_NORMAL);
  print(std::midpoint(a, b), std::isunordered(a, b), std::islessgreater(a, b), std::isless(a, b),
        std::isgreaterequal(a, b), std::scalbln(a, -3L), std::hypot(b, 0),
        std::hypot(3, 4, std::fmin(std::fabs(b), 12)));
}

int main() {
  using Limits = std::numeric_limits<std::int64_t>;
  const std::pair<std::int64_t, std::int64_t> pairs[] = {
      {0, 0}, {1, -1}, {-1, -1}, {96, 67}, {-7, 8}, {0x7fffffff, -0x80000000L}, {Limits::min(), Limits::max()}};
  for (const auto& [a, b] : pairs) {
    bits(a, b % 100);
    integers(a, b);
  }
  const double huge = std::numeric_limits<double>::max();
  const std::pair<double, double> reals[] = {{0, 1}, {-10, -10}, {huge, huge}, {5e-324, 1}, {INFINITY, 2}, {NAN, 2}};
  for (const auto& [a, b] : reals) floats(a, b);
}
