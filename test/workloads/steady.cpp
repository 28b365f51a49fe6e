// Prints how often each function allocates in ten steady calls, whose results are dropped.
#include <graph/graph.hpp>
#include <iostream>
#include <vector>

#include "../samples/kalman/filter.hpp"
#include "workloads/allocations.h"

using namespace graph;

struct Controller {
  [[graph::function]] Tensor solving(const Tensor& a, const Tensor& b) {
    const Tensor lower = cholesky(a);
    last = solve(a, b) + linalg::inv(a)[0][0] + linalg::cholesky_solve(lower, b);
    for (int i = 0; i < 5; ++i) last = solve(a, last) + linalg::det(lower) * 1e-3;
    return last;
  }

  [[graph::function]] double planning(const Tensor& x, double rate) {
    const auto cost = [&](const Tensor& inputs) {
      Tensor state = x, total = zeros({}, f64);
      for (int i = 0; i < 200; ++i) total += sum(square(state = sin(state) + inputs[i]));
      return total;
    };
    plan -= rate * grad(cost, plan);
    return plan[0].item<double>();
  }

  [[graph::function]] Tensor recording(const Tensor& x, int n) {
    history[++ticks % 100] = x + normal(noise, {20}, f64);
    for (double& gain : gains) gain *= 0.5;
    total += sum(x);
    const Tensor smoothed = nn::max_pool(nn::conv(reshape(x, {1, 1, 20}), ones({1, 1, 3}, f64)), 2);
    return sort(narrow(x, 0, 0, n))[0] + argsort(x) + top_k(x, 2).first[1] + sum(smoothed);
  }

  Tensor last, plan = zeros({200}, f64), history = zeros({100, 20}, f64);
  std::vector<double> gains{1, 2, 3};
  Variable total{zeros({}, f64)};
  Generator noise;
  int ticks = 0;
};

template <class Call>
void report(const char* name, const Call& call) {
  for (int i = 0; i < 40; ++i) call(i);
  const std::int64_t before = test::allocations();
  for (int i = 0; i < 10; ++i) call(i);
  const std::int64_t count = test::allocations() - before;
  std::cout << name << ' ' << count << '\n';
}

int main() {
  Filter filter;
  Controller small, large;
  const Tensor z = ones({6}, f64), x = ones({20}, f64);
  const Tensor a = eye(3, f64) + 1, b = ones({3}, f64), wide = eye(40, f64) + 1, sides = ones({40, 9}, f64);
  report("vector", [&](int) { static_cast<void>(x.to_vector<double>()); });
  report("kalman", [&](int) { filter.tick(z); });
  report("small", [&](int) { small.solving(a, b); });
  report("large", [&](int) { large.solving(wide, sides); });
  report("planning", [&](int i) { small.planning(x, i * 1e-4); });
  report("recording", [&](int i) { small.recording(x, i % 10 + 1); });
}
