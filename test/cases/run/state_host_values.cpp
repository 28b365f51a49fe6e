// host_value runs its function once wherever eager code does, and the graph goes on with the result.
// traces: bisect <= 1
// nodes: bisect <= 100
// traces: doubled_by_host <= 3
#include <array>
#include <graph/graph.hpp>
#include <iostream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
using graph::f64, graph::host_value, graph::print, graph::tensor, graph::Tensor;

int calls = 0;

double cubic(const Tensor& x) {
  ++calls;
  const double value = x.item<double>();
  return value * value * value - 2;
}

[[graph::function]] Tensor bisect(Tensor low, Tensor high) {
  while (high - low > 1e-6) {
    const Tensor middle = (low + high) / 2;
    (host_value(middle, cubic, middle) < 0 ? low : high) = middle;
  }
  return low;
}

[[graph::function]] Tensor every_form(Tensor x, int n) {
  const auto extremes = [](const Tensor& t) { return std::pair{min(t), max(t)}; };
  const auto [least, most] = host_value(std::pair{x[0], x[0]}, extremes, x);
  Tensor first, second;
  std::tie(first, second) =
      host_value(std::tie(x, least), [&](const Tensor& k) { return std::tuple{x * k, most * n}; }, n);
  const std::array<Tensor, 2> both = host_value(std::array{x, x}, [x] { return std::array{x, -x}; });
  host_value(x, [](const Tensor& t) { return print("unused", t), t; }, x);
  graph::host_call(extremes, x);
  // The result is an ordinary tensor even if the function gave a number.
  const Tensor ticks = host_value(0, [] { return ++calls; });
  return first + second + both[1] + (graph::ones({}, graph::u8) * 200 + ticks * 0 + 100);
}

struct Sensor {
  [[graph::function]] Tensor filtered(const Tensor& count) {
    for (const Tensor& i : graph::range(count)) {
      level = 0.5 * level + host_value(level, [this](const Tensor& at) { return sample(at.item<int>()); }, i);
    }
    return level;
  }
  Tensor sample(int at) {
    log += std::to_string(at);
    if (at == 3) throw std::runtime_error("no sample");
    return level + 1;
  }
  Tensor level = graph::zeros({2});
  std::string log;
};

[[graph::function]] Tensor doubled_by_host(const Tensor& x) {
  Tensor total = 0;
  for (int i = 0; i <= x.shape(0); ++i) {
    const Tensor part = slice(x, 0, 0, i);
    total += dot(part, host_value(part, [](const Tensor& t) { return t * 2; }, part));
  }
  return total;
}

[[graph::function]] Tensor misfit(const Tensor& x, const Tensor& way) {
  const auto give = [](const Tensor& t, const Tensor& k) {
    return std::tuple{t, k == 0 ? t : k == 1 ? astype(t, f64) : slice(t, 0, 0, 1)};
  };
  return std::get<1>(host_value(std::tuple{x, x}, give, x, way));
}

// The host's result is a constant to the gradient, and another on each call.
Tensor noisy(Tensor x) {
  for (int i = 0; i < 3; ++i) x = sin(x) * host_value(x, [](const Tensor& t) { return t + ++calls; }, x);
  return sum(x);
}
[[graph::function]] Tensor noisy_graph(const Tensor& x) { return noisy(x); }
[[graph::function]] Tensor noisy_gradient(const Tensor& x) { return graph::grad(noisy, x); }

template <class Call>
void attempt(const Call& call) {
  try {
    print(call());
  } catch (const std::exception& error) {
    const std::string text = error.what();
    const std::size_t place = text.find(".cpp:");
    std::cout << text.substr(place == std::string::npos ? 0 : text.find(' ', place) + 1) << '\n';
  }
}

int main() {
  const Tensor root = bisect(0., 2.);
  print(root, calls);
  for (int n = 1; n < 3; ++n) print(every_form(tensor({1.f, -2.f, 3.f}) * n, n));

  Sensor sensor;
  for (const int count : {2, 0, 5}) attempt([&] { return sensor.filtered(count); });
  print(sensor.level, sensor.log);

  for (int size = 0; size < 6; ++size) print(doubled_by_host(graph::arange(size, f64)));
  for (int way = 0; way < 3; ++way) attempt([&] { return misfit(tensor({1.f, 2.f}), way); });

  const Tensor x = tensor({0.1, 0.2});
  const auto twice = [](const Tensor& t) {
    const Tensor first = noisy_graph(t);
    return first * noisy_graph(t * 2);
  };
  const auto slope = [](const Tensor& t) { return sum(square(graph::grad(noisy_graph, t))); };
  calls = 0;
  print(noisy_gradient(x));
  print(graph::grad(twice, x));
  print(graph::grad(slope, x));
  print(calls);
}
