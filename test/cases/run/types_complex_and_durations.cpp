// std::complex and the durations of <chrono> are staged, and give the bits that the compiler's own code gives.
// traces: of_doubles <= 1
// traces: of_floats <= 1
// traces: escape_time <= 1
// traces: Clock::advance <= 1
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <complex>
#include <graph/graph.hpp>
#include <limits>
#include <vector>
using graph::print, graph::Tensor;
using namespace std::literals;
namespace chrono = std::chrono;

using Complex = std::complex<double>;
using Seconds = chrono::duration<double>;

template <class T>
using Results = std::array<std::complex<T>, 32>;

template <class T>
Results<T> everything(std::complex<T> a, std::complex<T> b, int n) {
  const T x = b.real();
  std::complex<T> mixed = a;
  mixed *= std::complex<double>(b);
  mixed += std::complex<double>(0.1, x);
  mixed /= x;
  mixed.imag(-mixed.imag());
  return {a + b,
          a - b,
          a * b,
          a / b,
          x + a,
          x - a,
          a * x,
          a / x,
          x / a,
          -a,
          conj(a),
          proj(a),
          sqrt(a),
          exp(a),
          log(a),
          log10(a),
          sin(a),
          cosh(a),
          tan(a),
          acos(a),
          atanh(a),
          pow(a, b),
          pow(a, x),
          pow(x, a),
          pow(a, n),
          pow(a, 3),
          pow(a, -2),
          std::polar(abs(a), x),
          {arg(a), norm(a)},
          {T(a == b), T(a != x)},
          {real(a), std::norm(x)},
          mixed};
}

[[graph::function]] Results<double> of_doubles(Complex a, Complex b, int n) { return everything(a, b, n); }
[[graph::function]] Results<float> of_floats(std::complex<float> a, std::complex<float> b, int n) {
  return everything(a, b, n);
}

template <class T>
bool same(T a, T b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

template <class T, class Function>
void compare_at_the_edges(Function staged) {
  using Limits = std::numeric_limits<T>;
  const std::vector<T> edges{
      0, -T{0}, T(1.7), T(-0.3), Limits::max(), Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()};
  std::vector<std::complex<T>> all;
  for (const T real : edges) {
    for (const T imag : edges) all.emplace_back(real, imag);
  }
  int calls = 0, differences = 0;
  for (const auto a : all) {
    for (const auto b : all) {
      const int n = calls++ % 13 - 6;
      const Results<T> got = staged(a, b, n), wanted = everything(a, b, n);
      for (std::size_t i = 0; i < got.size(); ++i) {
        if (same(got[i].real(), wanted[i].real()) && same(got[i].imag(), wanted[i].imag())) continue;
        if (++differences < 5) print("result", i, "of", a, b, "is", got[i], "and not", wanted[i]);
      }
    }
  }
  print(calls, "calls,", differences, "differences");
}

Complex last_orbit;

[[graph::function]] int escape_time(const Tensor& point) {
  const Complex c = point[0].item<double>() + point[1].item<double>() * 1i;
  Complex z;
  int trips = 0;
  for (; trips < 50 && norm(z) <= 4; ++trips) z = z * z + c;
  last_orbit = trips < 50 ? z : 0;
  if (trips == 50) last_orbit = c.real();
  return trips;
}

struct Clock {
  static constexpr auto kLongest = 40ms;
  chrono::steady_clock::time_point now{};
  chrono::duration<short, std::centi> spare{0};

  [[graph::function]] chrono::microseconds advance(const Tensor& steps, Seconds budget) {
    const auto deadline = now + chrono::duration_cast<chrono::nanoseconds>(budget);
    auto shortest = chrono::microseconds::max();
    for (const Tensor& step : steps) {
      const Seconds wanted(step.item<double>());
      const auto taken =
          std::clamp<chrono::microseconds>(chrono::round<chrono::microseconds>(abs(wanted)), 1ms, kLongest);
      if (now + taken > deadline) break;
      now += taken;
      shortest = std::min(shortest, taken);
      if (taken % 2ms != 0s) spare++;
      spare *= 2;
      print(chrono::floor<chrono::milliseconds>(-wanted).count(), chrono::ceil<chrono::milliseconds>(wanted).count(),
            chrono::round<chrono::milliseconds>(taken).count(), taken / 3ms, (2.5 * taken / 4).count(),
            wanted >= Seconds(0.01s), wanted / budget);
    }
    return shortest;
  }
};

int main() {
  compare_at_the_edges<double>(of_doubles);
  compare_at_the_edges<float>(of_floats);
  for (const double real : {0.3, -0.2, 1.5}) {
    const int trips = escape_time(graph::tensor({real, 0.6}));
    print(trips, last_orbit);
  }
  Clock clock;
  for (const Seconds budget : {0.02s, 1.0s, 0.004s}) {
    const chrono::microseconds shortest = clock.advance(graph::tensor({0.0025, -0.0135, 0.0001, 0.5}), budget);
    print(shortest.count(), clock.now.time_since_epoch().count(), clock.spare.count());
  }
}
