// Solves Poisson's equation on the unit square by conjugate gradients. Each process has a band of the grid's rows.
//
//   poisson                          256 by 256 points, in one process
//   mpirun -n 4 poisson 1024 u.npy   a finer grid in four, with the solution saved
#include <charconv>
#include <chrono>
#include <cstring>
#include <graph/distributed.hpp>
#include <iostream>

using graph::Tensor;
namespace job = graph::distributed;

namespace {

// The five-point stencil. The rows next to this band come from the neighbours, and beyond the grid's edge are zeros.
Tensor minus_laplacian(const Tensor& u) {
  const int previous = job::rank() - 1, next = job::rank() + 1 < job::size() ? job::rank() + 1 : -1;
  Tensor above, below;
  // Neighbours swap rows in both directions at once: first each even rank with the next, and then each odd one.
  for (const int parity : {0, 1}) {
    if (job::rank() % 2 == parity) {
      below = job::send_receive(slice(u, 0, u.shape(0) - 1, u.shape(0)), next, next);
    } else {
      above = job::send_receive(slice(u, 0, 0, 1), previous, previous);
    }
  }
  const Tensor tall = graph::concat({above, u, below}), wide = pad(u, {{0, 0}, {1, 1}});
  return 4 * u - slice(tall, 0, 0, -2) - slice(tall, 0, 2, tall.shape(0)) - slice(wide, 1, 0, -2) -
         slice(wide, 1, 2, wide.shape(1));
}

Tensor inner(const Tensor& a, const Tensor& b) { return job::all_sum(sum(a * b)); }

struct Solution {
  Tensor u;
  int steps;
};

// The whole solve is one graph on every rank. All get the same sums, so all leave the loop together.
[[graph::function]] Solution solve(const Tensor& source, double tolerance) {
  Tensor u = zeros_like(source), residual = source, direction = source, error = inner(source, source);
  const Tensor goal = tolerance * tolerance * error;
  int steps = 0;
  for (; error > goal; ++steps) {
    const Tensor image = minus_laplacian(direction), length = error / inner(direction, image);
    u += length * direction;
    residual -= length * image;
    const Tensor before = error;
    error = inner(residual, residual);
    direction = residual + error / before * direction;
  }
  return {u, steps};
}

}  // namespace

int main(int argc, char** argv) try {
  int points = 256;
  const bool is_number = argc < 2 || *std::from_chars(argv[1], argv[1] + std::strlen(argv[1]), points).ptr == '\0';
  if (argc > 3 || !is_number || points < job::size()) {
    if (job::rank() == 0) std::cerr << "usage: poisson [POINTS [FILE.npy]], with at least one point for each process\n";
    return 2;
  }
  const auto first_row_of = [&](std::int64_t rank) { return points * rank / job::size(); };
  const std::int64_t first = first_row_of(job::rank()), end = first_row_of(job::rank() + 1);
  const double spacing = 1.0 / (points + 1);
  const Tensor x = astype(graph::arange(points) + 1, graph::f64) * spacing, y = expand_dims(slice(x, 0, first, end), 1);
  const Tensor along_x = x * (1 - x) * exp(x), along_y = y * (1 - y), exact = along_x * along_y;
  const Tensor source = spacing * spacing * (x * (x + 3) * exp(x) * along_y + 2 * along_x);

  solve(source, 1);  // This takes no step, and compiles the graph before the clock starts.
  const auto start = std::chrono::steady_clock::now();
  const auto [u, steps] = solve(source, 1e-10);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  const Tensor largest_error = job::all_max(max(abs(u - exact)));
  if (job::rank() == 0) {
    std::cout << points << " by " << points << " points on " << job::size() << " ranks: " << steps << " steps in "
              << time.count() << " s, largest error " << largest_error << '\n';
  }
  if (argc < 3) return 0;
  const Tensor whole = job::all_sum(pad(u, {{first, points - end}, {0, 0}}));
  if (job::rank() == 0) graph::save_npy(argv[2], whole);
} catch (const std::exception& error) {
  std::cerr << "poisson: " << error.what() << '\n';
  return 1;
}
