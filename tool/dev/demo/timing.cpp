// Runs the conjugate-gradient sample eagerly and as a graph. Fails if the results differ.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "../../../samples/conjugate_gradient/solver.h"

namespace {

using graph::Tensor;

constexpr int kUnknowns = 64, kRepeats = 101;

struct Run {
  Tensor x;
  int steps = 0;
  double microseconds = 0;
};

Run median_of(int repeats, const Tensor& a, const Tensor& b) {
  std::vector<Run> runs(repeats);
  for (Run& run : runs) {
    const auto start = std::chrono::steady_clock::now();
    std::tie(run.x, run.steps) = solve_cg(a, b, 1e-10);
    run.microseconds = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(runs, {}, &Run::microseconds);
  return runs[runs.size() / 2];
}

}  // namespace

int main() {
  const Tensor a = rod_matrix(kUnknowns), b = graph::linspace(0.0, 1.0, kUnknowns, graph::f64);
  graph::run_eagerly(true);
  const Run eager = median_of(kRepeats, a, b);
  graph::run_eagerly(false);
  const Run first = median_of(1, a, b), staged = median_of(kRepeats, a, b);

  const auto difference = (max(abs(staged.x - eager.x)) / max(abs(eager.x))).item<double>();
  const bool agree = difference < 1e-9 && staged.steps == eager.steps;
  std::printf("%d unknowns; the median of %d calls\n", kUnknowns, kRepeats);
  std::printf("eager  %8.1f us  %d steps\n", eager.microseconds, eager.steps);
  std::printf("graph  %8.1f us  %d steps  %.1fx the speed\n", staged.microseconds, staged.steps,
              eager.microseconds / staged.microseconds);
  std::printf("The graph's first call, which traces and compiles, took %.0f ms.\n", first.microseconds / 1000);
  std::printf("The results %s: the largest relative difference is %.1e.\n", agree ? "agree" : "DIFFER", difference);
  return agree ? 0 : 1;
}
