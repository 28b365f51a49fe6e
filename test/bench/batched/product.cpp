// Three batched workloads with uneven trip counts, each written for one item. The peers have the same ones.
//
//   batched WORKLOAD INPUT.npy OUTPUT.npy    prints the median seconds of a call
#include <algorithm>
#include <chrono>
#include <graph/graph.hpp>
#include <iostream>
#include <map>
#include <string>
#include <vector>

using graph::f32, graph::f64, graph::Tensor;
using In = const Tensor&;

// Robertson's reaction, by a Rosenbrock method.
Tensor react(In rates) {
  const auto slope = [&](In y) {
    const Tensor slow = rates[0] * y[0], back = rates[1] * y[1] * y[2], fast = rates[2] * y[1] * y[1];
    return graph::stack({back - slow, slow - back - fast, fast});
  };
  Tensor y = graph::tensor({1., 0., 0.}), time = graph::zeros({}, f64), step = time + 1e-6;
  while (time < 40) {
    const Tensor h = minimum(step, 40 - time);
    const Tensor matrix = graph::eye(3, f64) - 1.7071067811865475 * h * graph::jacobian(slope, y);
    const Tensor first = solve(matrix, slope(y)), second = solve(matrix, slope(y + h * first) - 2 * first);
    const Tensor error = max(abs(h * (first + second) / 2) / (1e-6 + 1e-3 * abs(y)));
    if (error <= 1) {
      y += h * (1.5 * first + 0.5 * second);
      time += h;
    }
    step = h * clip(0.9 / sqrt(error + 1e-9), 0.2, 5);
  }
  return y;
}

// One path of a call option that is void once the price has left a corridor. The contenders share a generator.
Tensor pay_off(Tensor state) {
  const auto draw = [&] {
    state = state * 1664525U + 1013904223U;
    return (astype(state >> 8U, f32) + 0.5F) / 16777216.F;
  };
  Tensor price = graph::full({}, 100, f32);
  for (int day = 0; day < 1000; ++day) {
    const Tensor radius = sqrt(-2.F * log(draw())), angle = 6.2831853F * draw();
    price *= exp(0.01F * radius * cos(angle));
    if (price < 90 || price > 140) return price * 0;
  }
  return maximum(price - 100, 0);
}

// The distance along a ray to a sphere, a torus or the floor.
Tensor march(In direction) {
  Tensor distance = graph::zeros({}, f32);
  for (int step = 0; step < 256; ++step) {
    const Tensor p = graph::tensor({0.F, 1.F, -5.F}) + distance * direction;
    const Tensor sphere = norm(p - graph::tensor({-1.F, 1.F, 0.F})) - 1;
    const Tensor ring = sqrt(square(p[0] - 1.5F) + square(p[2])) - 0.8F;
    const Tensor gap = minimum(minimum(sphere, sqrt(square(ring) + square(p[1] - 0.6F)) - 0.25F), p[1]);
    if (gap < 1e-3F || distance > 50) break;
    distance += gap;
  }
  return minimum(distance, 50);
}

[[graph::function]] Tensor stiff(In rates) { return graph::vmap(react, rates); }
[[graph::function]] Tensor barrier(In seeds) { return graph::vmap(pay_off, seeds); }
[[graph::function]] Tensor rays(In directions) { return graph::vmap(march, directions); }

int main(int argc, char** argv) {
  const std::map<std::string, Tensor (*)(In)> workloads{{"stiff", stiff}, {"barrier", barrier}, {"rays", rays}};
  if (argc != 4 || !workloads.contains(argv[1])) {
    std::cerr << "usage: batched stiff|barrier|rays INPUT.npy OUTPUT.npy\n";
    return 2;
  }
  const auto workload = workloads.at(argv[1]);
  const Tensor input = graph::load_npy(argv[2]);
  graph::save_npy(argv[3], workload(input));
  std::vector<double> seconds(5);
  for (double& each : seconds) {
    const auto start = std::chrono::steady_clock::now();
    workload(input);
    each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(seconds);
  std::cout << seconds[2] << '\n';
}
