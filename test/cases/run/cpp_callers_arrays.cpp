// The caller's vectors, arrays and spans are read and written where they lie, at staged indices and at any length.
// traces: total <= 2
// nodes: total <= 60
// traces: smooth <= 1
// traces: axpy <= 1
// traces: Swarm::step <= 1
// nodes: Swarm::step <= 300
// traces: Histogram::add <= 1
// traces: narrow_sum <= 1
// traces: trace_of <= 1
// traces: checked <= 1
// traces: centred <= 3
#include <array>
#include <cstdint>
#include <graph/graph.hpp>
#include <graph/span.hpp>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

[[graph::function]] double total(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return values.empty() ? -1 : sum + values.front() * values.back();
}

// Each element sees what the one before it became, also through the other span.
[[graph::function]] void smooth(std::span<const double> in, std::span<double> out) {
  for (std::size_t i = 1; i < out.size(); ++i) out[i] = (in[i] + in[i - 1]) / 2;
}

// The factor may be one of the elements.
[[graph::function]] void axpy(const double& factor, const std::vector<double>& x, std::vector<double>& y) {
  for (std::size_t i = 0; i < x.size(); ++i) y[i] += factor * x[i];
}

[[graph::function]] void scale_by(const double& factor, std::vector<double>& y) {
  for (double& each : y) each *= factor;
}

struct Vec2 {
  float x, y;

  Vec2 operator+(const Vec2& other) const { return {x + other.x, y + other.y}; }
  void turn() { *this = {-y, x}; }
};

struct Particle {
  Vec2 place, speed;
  int bounces;
  bool is_alive;
  short tags[3];
};

struct Swarm {
  std::vector<Particle> particles;
  int steps = 0;

  [[graph::function]] Particle step(int watched) {
    for (Particle& each : particles) {
      if (!each.is_alive) continue;
      each.place = each.place + each.speed;
      if (each.place.x * each.place.x < 9) continue;
      each.speed.turn();
      each.tags[++each.bounces % 3] -= 300;
      each.is_alive = each.bounces < 4;
    }
    ++steps;
    return particles[watched];
  }
};

struct Histogram {
  std::array<int, 40> counts{};
  int few[3] = {};

  [[graph::function]] int add(const Tensor& samples) {
    for (const Tensor& sample : samples) {
      ++counts[sample.item<int>()];
      few[sample.item<int>() % 3] += 2;
    }
    counts[0] += 100;
    return counts[1];
  }
};

[[graph::function]] long narrow_sum(std::vector<std::int8_t>& bytes, const std::vector<std::uint16_t>& words) {
  long sum = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) sum += bytes[i]-- * words[i];
  return sum;
}

double grid[6][5];

[[graph::function]] double trace_of(int rows) {
  double sum = 0;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j <= i && j < 5; ++j) sum += grid[i][j] += 1;
  }
  return sum;
}

[[graph::function]] double checked(std::vector<double>& values, const std::array<double, 3>& few, int i, int j) {
  values[0] += 1;
  return values.at(i) + few.at(j);
}

[[graph::function]] Tensor centred(std::span<const float> values) {
  const Tensor all = graph::from_span(values.subspan(1));
  return all - mean(all) + values.first(2).back() + values.last<2>()[0];
}

// The host needs these numbers, as sizes and as the positions of tensors.
[[graph::function]] Tensor shaped(const std::vector<int>& sizes, const std::vector<Tensor>& parts) {
  Tensor all = graph::zeros({sizes[0], sizes[1]});
  for (std::size_t i = 2; i < sizes.size(); ++i) all += parts[sizes[i]];
  return all;
}

[[graph::function]] void exchange(std::vector<double>& now, std::vector<double>& next) {
  for (std::size_t i = 0; i < now.size(); ++i) next[i] = now[i] + now[(i + 1) % now.size()];
  std::swap(now, next);
}

[[graph::function]] Tensor weighted(const Tensor& x, const std::vector<double>& weights) {
  Tensor y = x;
  for (const double weight : weights) y = y * weight + x;
  return sum(y * y);
}

template <class T>
std::vector<T> ramp(std::size_t count, double step) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(static_cast<double>(i) * step + 1);
  return values;
}

int main() {
  for (const std::size_t count : {3, 20000, 0, 1, 17}) print(total(ramp<double>(count, 0.25)));

  std::vector<double> a = ramp<double>(6, 1), b(6);
  smooth(a, b);
  smooth(a, a);
  smooth(std::span(b).subspan(1), std::span(b).first(4));
  print(tensor(a), tensor(b));
  axpy(2, a, b);
  axpy(0.5, b, b);
  scale_by(2, a);
  scale_by(a[2], a);
  scale_by(0.5, a);
  print(tensor(a), tensor(b));

  Swarm swarm;
  for (int i = 0; i < 30; ++i) swarm.particles.push_back({{0.1F * i, 0}, {1, 0.5F}, 0, i % 7 != 0, {1, 2, 3}});
  for (int watched = 0; watched < 30; watched += 3) {
    const Particle seen = swarm.step(watched);
    print(seen.place.x, seen.speed.y, seen.bounces, seen.is_alive, seen.tags[0], seen.tags[1], swarm.steps);
    swarm.particles.push_back(seen);
  }

  Histogram histogram;
  print(histogram.add(tensor({1, 39, 0, 1})), histogram.add(tensor({1, 2, 2, 39})));
  print(histogram.counts[0], histogram.counts[39], histogram.few[0], histogram.few[1], histogram.few[2]);

  std::vector<std::int8_t> bytes{-128, -3, 127};
  for (int call = 0; call < 2; ++call) print(narrow_sum(bytes, {65535, 2, 40000}), static_cast<int>(bytes[0]));
  print(trace_of(2), trace_of(6), grid[5][4], grid[1][1]);

  for (const auto& [i, j] : {std::pair(1, 2), {6, 0}, {2, 3}, {-1, 0}}) {
    try {
      print(checked(b, {1, 2, 3}, i, j));
    } catch (const std::out_of_range& error) {
      print(std::string(error.what()), b[0]);
    }
  }

  for (const std::size_t count : {3, 4, 5, 6, 7}) print(centred(ramp<float>(count, 0.5)));
  print(shaped({1, 2, 1, 0, 1}, {tensor({1.F, 2.F}), tensor({10.F, 20.F})}));
  print(shaped({2, 2, 0}, {tensor({1.F, 2.F}), tensor({10.F, 20.F})}));

  std::vector<double> now = ramp<double>(40, 1), next(40);
  const double* second = next.data();
  for (int step = 0; step < 3; ++step) exchange(now, next);
  print(now[0], now[39], next[7], now.data() == second);

  std::vector<double> weights{0.5, 2, -1};
  print(weighted(tensor({1., 2.}), weights));
  print(grad(
      [&](const Tensor& x) {
        const Tensor loss = weighted(x, weights);
        weights[1] = 100;
        return loss;
      },
      tensor({1., 2.})));
}
