// Loops whose trips run ahead, on threads and in lanes, with every way in which that may not show.
#include <cmath>
#include <cstdint>
#include <graph/graph.hpp>
#include <span>
#include <vector>
using graph::f64, graph::print, graph::Tensor;
using In = const Tensor&;

template <class Number>
Number settle(Number damping) {
  Number angle = damping * 0 + 1, speed = damping * 0, time = damping * 0;
  while (angle * angle + speed * speed > 1e-2) {
    speed -= 0.1 * (angle - angle * angle * angle / 6 + damping * speed);
    angle += 0.1 * speed;
    time += 1;
  }
  return time;
}

/// Every element counts, and so does its place.
void show(In x) {
  print(sum(astype(x, f64) * reshape(graph::arange(x.size()) % 17 + 1, x.shape())).item<std::int64_t>());
}

[[graph::function]] Tensor into_rows(In dampings) {
  Tensor times = zeros_like(dampings);
  for (int i = 0; i < dampings.shape()[0]; ++i) times[i] = settle<Tensor>(dampings[i]);
  return times;
}

[[graph::function]] Tensor in_place_backwards(Tensor x, In wanted) {
  for (int i = x.shape()[0] - 1; i >= 0; i -= 2) {
    if (!wanted[i]) continue;
    x[i] = settle<Tensor>(x[i]);
  }
  return x;
}

[[graph::function]] Tensor each_from_the_last(Tensor x) {
  for (int i = 1; i < x.shape()[0]; ++i) x[i] = 0.3 + 20 / settle<Tensor>(x[i - 1]);
  return x * 1000;
}

[[graph::function]] double summed_and_printed(int count) {
  double total = 0;
  for (int i = 0; i < count; ++i) {
    total += settle(0.2 + i * 1e-3);
    if (i % 250 == 0) print(i, total);
  }
  return total;
}

[[graph::function]] void between_spans(std::span<const double> from, std::span<double> to) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] = 0.25 + 16 / settle(from[i]);
}

/// The table may be among what is written, and is empty where no trip looks at it.
[[graph::function]] void with_table(std::span<const double> table, std::span<double> to, double from) {
  for (std::size_t i = 0; i < to.size(); ++i) {
    double x = from + i * 0.01;
    for (int k = 0; k < 20 && x > 1; ++k) {
      for (const double each : table) x = std::sqrt(x + each * 0.01) + 0.003 * x;
      x -= table[static_cast<std::size_t>(x * 7) % table.size()] * 0.1;
    }
    to[i] = x;
  }
}

/// The trips after the one that is found would never end.
[[graph::function]] int first_slow(int limit) {
  for (int i = 0; i < 100000; ++i) {
    if (settle(i < 300 ? 0.9 - i * 2.9e-3 : 0.0) > limit) return i;
  }
  return -1;
}

[[graph::function]] Tensor leaves_from_inside(In starts) {
  Tensor found = zeros_like(starts);
  for (int i = 0; i < starts.shape()[0]; ++i) {
    Tensor x = starts[i];
    bool has_escaped = false;
    for (int k = 0; k < 200 && !has_escaped; ++k) {
      x = x * x * 0.9 + 0.28 + sqrt(abs(x)) * 1e-3;
      has_escaped = (x > 2).item<bool>();
    }
    if (!has_escaped) continue;
    found[i] = floor(x * 100);
  }
  return found;
}

struct Log {
  [[graph::function]] void fill(In dampings) {
    for (int i = 0; i < dampings.shape()[0]; ++i) {
      const Tensor time = settle<Tensor>(dampings[i]);
      times[i] = 100000 / (astype(time, graph::i32) - forbidden);
    }
  }
  Tensor times;
  int forbidden;
};

/// An implicit Euler step with Newton's method, and a small tensor for its state.
Tensor decayed(In rate) {
  Tensor y = graph::tensor({1., 0.5, 0.}), steps = 0;
  const Tensor coupling = graph::tensor({{-1., 0.1, 0.}, {1., -3., 0.}, {0., 3., -0.5}}) * rate;
  while (max(abs(y)) > 0.05) {
    y = solve(graph::eye(3, f64) - 0.1 * coupling, y);
    y[argmin(y)] *= 0.99;
    steps += 1;
  }
  return graph::concat({floor(y * 1000), reshape(astype(steps, f64), {1})}, 0);
}

[[graph::function]] Tensor small_states(In rates) { return graph::vmap(decayed, rates); }

[[graph::function]] Tensor large_states(In rates) {
  const auto smooth = [](In rate) {
    Tensor u = graph::linspace(0, 1, 100, f64), steps = 0;
    for (; max(u) - min(u) > 0.5; steps += 1) u += rate * 0.2 * (mean(u) - u);
    return steps;
  };
  return graph::vmap(smooth, rates);
}

[[graph::function]] Tensor slopes(In xs) {
  const auto root = [](In x) {
    Tensor y = x;
    while (abs(y * y - x) > 1e-9) y = (y + x / y) / 2;
    return y;
  };
  return graph::vmap([&](In x) { return floor(1000 * graph::grad(root, x)); }, xs);
}

[[graph::function]] Tensor grid(In rows, In columns) {
  return graph::vmap([&](In a) { return graph::vmap([&](In b) { return settle<Tensor>(a * b); }, columns); }, rows);
}

/// What decides on the next trip is part of the work that could run ahead.
[[graph::function]] Tensor ends_by_own_work(In limit) {
  Tensor total = 0;
  for (int i = 0; i < 100000; ++i) {
    const Tensor damping = 0.001 * (i + i % 7) + limit / 3;
    total += settle<Tensor>(damping);
    if (total % 30000 < 100) print(i);
    if (damping > limit) break;
  }
  return total;
}

int main() {
  for (const int count : {3, 70, 600, 131}) {
    const Tensor dampings = graph::linspace(0.3, 1, count, f64);
    show(into_rows(dampings));
    show(floor(in_place_backwards(dampings, graph::arange(count) % 3 != 0)));
    show(floor(each_from_the_last(dampings)));
    show(leaves_from_inside(dampings - 0.4));
    show(small_states(dampings));
    show(large_states(dampings));
    show(slopes(dampings * 9));
    print(summed_and_printed(count));
  }
  show(grid(graph::linspace(0.7, 1, 3, f64), graph::linspace(0.5, 1, 200, f64)));
  show(grid(graph::linspace(0.7, 1, 200, f64), graph::linspace(0.5, 1, 3, f64)));
  print(first_slow(400));
  print(ends_by_own_work(graph::full({}, 1.)));

  for (const std::size_t shift : {0, 1, 500}) {
    std::vector<double> numbers = graph::linspace(0.3, 1, 1000, f64).to_vector<double>();
    between_spans(numbers, std::span(numbers).subspan(shift, 500));
    show(floor(graph::tensor(numbers) * 1000));
    with_table(std::span(numbers).subspan(shift * 3 / 2 + 100, 5), std::span(numbers).first(500), 0.5);
    with_table({}, std::span(numbers).last(80), -9);
    show(floor(graph::tensor(numbers) * 1000));
  }

  // Nothing damps the trips after the one that fails.
  Log log{graph::zeros({1000}, graph::i32), settle<Tensor>(0.4).item<int>()};
  try {
    log.fill(graph::concat({graph::linspace(1, 0.4, 300, f64), graph::zeros({700}, f64)}, 0));
  } catch (const graph::Error&) {
    show(log.times);
  }
}
