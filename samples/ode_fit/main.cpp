// Finds a pendulum's friction from its angle at a few times. The gradient goes through an adaptive solver, whose
// number of steps depends on the very value that is being fitted.
//
//   ode_fit [FRICTION]    from 0 to 2, to make the observations with; the default is 0.3
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <graph/graph.hpp>
#include <iostream>
#include <tuple>

using graph::Tensor;

// The equation: y holds the angle and its rate. Put your own here.
Tensor slope(const Tensor& y, const Tensor& friction) { return graph::stack({y[1], -sin(y[0]) - friction * y[1]}); }

// The angle at each of the ascending times, by the method of Bogacki and Shampine.
[[graph::function]] Tensor swing(const Tensor& friction, const Tensor& times) {
  constexpr double kTolerance = 1e-8;
  Tensor y = graph::tensor({2.0, 0.0});
  // Plain numbers have no gradient, which is right for the choice of steps.
  double t = 0, h = 0.1;
  graph::TensorList angles;
  for (const Tensor& time : times) {
    while (t < time) {
      const double step = std::min(h, time.item<double>() - t);
      const Tensor k1 = slope(y, friction);
      const Tensor k2 = slope(y + step / 2 * k1, friction);
      const Tensor k3 = slope(y + 3 * step / 4 * k2, friction);
      const Tensor next = y + step / 9 * (2 * k1 + 3 * k2 + 4 * k3);
      const double error = step / 72 * max(abs(-5 * k1 + 6 * k2 + 8 * k3 - 9 * slope(next, friction))).item<double>();
      if (error <= kTolerance) {
        t += step;
        y = next;
      }
      h = step * std::clamp(0.9 * std::cbrt(kTolerance / error), 0.2, 4.0);
      graph::check(h > 0, "the step size has collapsed");
    }
    angles.push_back(y[0]);
  }
  return stack(angles);
}

// Gradient descent that halves a step which fails, and doubles one which succeeds. Returns the number of tries too.
[[graph::function]] std::tuple<Tensor, Tensor, int> fit(Tensor friction, const Tensor& times, const Tensor& observed) {
  const auto misfit = [&](const Tensor& guess) { return mean(square(swing(guess, times) - observed)); };
  auto [loss, gradient] = graph::value_and_grad(misfit, friction);
  int tries = 0;
  for (double rate = 0.1; tries < 500 && abs(gradient) > 1e-8 && rate > 1e-9; ++tries) {
    const Tensor guess = maximum(friction - rate * gradient, 0);
    const auto [its_loss, its_gradient] = graph::value_and_grad(misfit, guess);
    if (its_loss < loss) {
      std::tie(friction, loss, gradient) = std::tuple(guess, its_loss, its_gradient);
      rate *= 2;
    } else {
      rate /= 2;
    }
  }
  return {friction, loss, tries};
}

int main(int argc, char** argv) {
  char* rest = nullptr;
  const double truth = argc > 1 ? std::strtod(argv[1], &rest) : 0.3;
  if (argc > 2 || (argc == 2 && (rest == argv[1] || *rest != '\0')) || !(truth >= 0 && truth <= 2)) {
    std::cerr << "usage: ode_fit [FRICTION], a number from 0 to 2\n";
    return 2;
  }
  const Tensor times = graph::linspace(0.5, 6, 12, graph::f64);
  const auto [friction, loss, tries] = fit(graph::full({}, 1.0), times, swing(graph::full({}, truth), times));
  graph::print("tries:", tries);
  graph::print("friction:", friction);
  graph::print("misfit:", loss);
}
