// Follows a comet once around the sun with adaptive Runge-Kutta steps: short near the sun, long far from it.
//
//   ode_solver [ECCENTRICITY]    from 0 (a circle) to 0.99; the default is 0.9
#include <cmath>
#include <cstdlib>
#include <graph/graph.hpp>
#include <iostream>
#include <numbers>
#include <tuple>

using graph::Tensor;

// The equation: y holds the position and the velocity in the plane. Put your own here.
// Neither helper has an annotation; they are converted because a graph function calls them.
Tensor slope(const Tensor& y) {
  const Tensor position = slice(y, 0, 0, 2), velocity = slice(y, 0, 2, 4);
  const Tensor distance = norm(position);
  return graph::concat({velocity, -position / (distance * distance * distance)});
}

Tensor runge_kutta_step(const Tensor& y, const Tensor& h) {
  const Tensor k1 = slope(y);
  const Tensor k2 = slope(y + h / 2 * k1);
  const Tensor k3 = slope(y + h / 2 * k2);
  const Tensor k4 = slope(y + h * k3);
  return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
}

// Returns the state at `end`, and how many steps were accepted and rejected.
[[graph::function]] std::tuple<Tensor, int, int> integrate(Tensor y, double end, double tolerance) {
  // One step and two half steps differ by about 15 times the error of the half steps.
  auto relative_error = [&](const Tensor& whole, const Tensor& halves) {
    return max(abs(halves - whole) / (15 * tolerance * (1 + abs(y))));
  };
  Tensor t = 0.0, h = 0.1;
  int accepted = 0, rejected = 0;
  while (t < end) {
    graph::check(h > 1e-12, "the step size has collapsed");
    h = minimum(h, end - t);
    const Tensor halves = runge_kutta_step(runge_kutta_step(y, h / 2), h / 2);
    const Tensor error = relative_error(runge_kutta_step(y, h), halves);
    if (error <= 1) {
      t += h;
      y = halves;
      ++accepted;
    } else {
      ++rejected;
    }
    h *= clip(0.9 * pow(error, -0.2), 0.2, 4.0);
  }
  return {y, accepted, rejected};
}

int main(int argc, char** argv) {
  char* rest = nullptr;
  const double e = argc > 1 ? std::strtod(argv[1], &rest) : 0.9;
  if (argc > 2 || (argc == 2 && (rest == argv[1] || *rest != '\0')) || !(e >= 0 && e <= 0.99)) {
    std::cerr << "usage: ode_solver [ECCENTRICITY], a number from 0 to 0.99\n";
    return 2;
  }
  // In these units every orbit takes 2 pi, so the comet should end where it starts.
  const Tensor start = graph::tensor({1 - e, 0.0, 0.0, std::sqrt((1 + e) / (1 - e))});
  const auto [finish, accepted, rejected] = integrate(start, 2 * std::numbers::pi, 1e-12);
  graph::print("accepted:", accepted);
  graph::print("rejected:", rejected);
  graph::print("start:", start);
  graph::print("finish:", finish);
  graph::print("missed by:", norm(slice(finish - start, 0, 0, 2)));
}
