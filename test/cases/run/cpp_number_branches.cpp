// Branches on number arguments are staged, and the host decides one only if an arm needs that.
// traces: clipped <= 1
// traces: Gains::apply <= 3
// traces: mode_of <= 1
// traces: sized <= 2
// traces: guarded <= 2
// traces: chosen <= 4
// traces: valid_alone <= 2
// traces: namesakes <= 1
#include <graph/graph.hpp>
#include <memory>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] Tensor clipped(Tensor x, double a, double b, double c, int n, bool flag) {
  if (a > 0) x += a;
  if (b > 0 && c < 0) x *= 2;
  if (n % 2 == 0 || flag) x = -x;
  if (n > 5) return x * (c > b ? c : b);
  if (n != 0) x += 10 / n;
  return x;
}

struct Gains {
  Tensor weight = tensor({1., 2.}), bias = tensor({0.5, -0.5});
  double limits[4] = {0.1, 0.2, 0.3, 0.4};

  [[graph::function]] Tensor apply(Tensor x, double level) const {
    if (level > limits[0]) x *= weight;
    if (level > limits[1]) x += bias;
    if (level > limits[2]) x -= weight;
    if (level > limits[3]) x /= bias;
    return x;
  }
};

enum class Mode { idle, slow, fast };

[[graph::function]] int mode_of(Mode mode, int count) {
  switch (mode) {
    case Mode::idle:
      print("idle");
      return 0;
    case Mode::slow:
      count /= 2;
      [[fallthrough]];
    default:
      return count + 1;
  }
}

[[graph::function]] Tensor sized(const Tensor& x, bool is_long, double a) {
  const Tensor y = is_long ? graph::concat({x, x}) : x;
  return a > 0 ? y * a : y;
}

struct Layer {
  Tensor weight;
};

// The pointer is stale unless the flag is set.
[[graph::function]] Tensor guarded(const Tensor& x, bool has_layer, const Layer* layer, double a) {
  const Tensor y = a > 0 ? x * a : x;
  return has_layer ? y * layer->weight : y;
}

[[graph::function]] Tensor chosen(const std::vector<Tensor>& parts, int i) {
  if (i >= 0 && i < 2) return parts[i];
  return parts[0] * 0;
}

// The arm that is not taken does not fit these operands.
[[graph::function]] Tensor valid_alone(const Tensor& x, const Tensor& y, bool multiplies) {
  if (multiplies) return matmul(x, y);
  return x * sum(y);
}

[[graph::function]] long fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// A call of an overload, or of a lambda inside a lambda, is no recursion.
Tensor scaled(const Tensor& x, double factor) { return x * factor; }
Tensor scaled(const Tensor& x, int times) { return times > 1 ? scaled(x, 0.5 * times) : x; }

[[graph::function]] Tensor namesakes(const Tensor& x, int times) {
  return [&] { return times % 2 == 0 ? [&] { return -scaled(x, times); }() : scaled(x, times); }();
}

int main() {
  const Tensor x = tensor({1., -2.});
  for (int i = 0; i < 12; ++i) print(clipped(x, i % 3 - 1, i % 4 - 1, i % 5 - 2, i % 8, i > 6));
  const Gains gains;
  for (const double level : {0.0, 0.15, 0.25, 0.35, 0.45, 0.05}) print(gains.apply(x, level));
  for (const Mode mode : {Mode::fast, Mode::idle, Mode::slow}) print(mode_of(mode, 9));
  for (int i = 0; i < 4; ++i) print(sized(x, i % 2 == 0, i - 1.5));

  auto layer = std::make_unique<Layer>(Layer{tensor({3., 4.})});
  print(guarded(x, true, layer.get(), 2), guarded(x, true, layer.get(), -1));
  const Layer* stale = layer.get();
  layer.reset();
  print(guarded(x, false, stale, 2), guarded(x, false, stale, -1));

  for (const int i : {5, 1, -1, 0, 7, 9}) print(chosen({x, x + 1}, i));
  print(valid_alone(x, graph::ones({3, 3}, graph::f64), false), valid_alone(x, graph::eye(2, graph::f64), true));
  print(fibonacci(1), fibonacci(10));
  for (const int times : {0, 1, 2, 3}) print(namesakes(x, times));
}
