// Matrix-free preconditioned BiCGSTAB on a one-dimensional convection-diffusion problem.
// traces: steady_state <= 2
#include <cmath>
#include <graph/graph.hpp>
using graph::Tensor;

enum class Status { converged, breakdown, out_of_iterations };

struct Options {
  double tolerance = 1e-10;
  int max_iterations = 200;
};

struct Solution {
  Tensor x;
  Status status;
};

// Upwind differences for -u'' + velocity u', with zero at both ends.
struct ConvectionDiffusion {
  Tensor velocity;
  double h;

  Tensor diagonal() const { return 2 / (h * h) + abs(velocity) / h; }

  Tensor operator()(const Tensor& u) const {
    const Tensor padded = pad(u, 1);
    const Tensor left = slice(padded, 0, 0, u.size()), right = slice(padded, 0, 2, u.size() + 2);
    const Tensor slope = (velocity > 0 ? u - left : right - u) / h;
    return (2 * u - left - right) / (h * h) + velocity * slope;
  }
};

template <class Operator, class Preconditioner>
Solution bicgstab(const Operator& apply, Preconditioner&& precondition, const Tensor& b, const Options& options) {
  Tensor x = zeros_like(b), r = b, p = x, v = x;
  const Tensor shadow = r;
  const double goal = options.tolerance * norm(b).item<double>();
  const auto inner = [](const Tensor& left, const Tensor& right) { return dot(left, right).item<double>(); };
  double rho = 1, alpha = 1, omega = 1;
  for (int it = 0; it < options.max_iterations; ++it) {
    if (norm(r) <= goal) return {x, Status::converged};
    const double rho_next = inner(shadow, r);
    if (rho_next == 0 || !std::isfinite(rho_next)) return {x, Status::breakdown};
    p = r + (rho_next / rho) * (alpha / omega) * (p - omega * v);
    rho = rho_next;
    const Tensor y = precondition(p);
    v = apply(y);
    alpha = rho / inner(shadow, v);
    x += alpha * y;
    r -= alpha * v;
    if (norm(r) <= goal) return {x, Status::converged};
    const Tensor z = precondition(r), t = apply(z);
    omega = inner(t, r) / inner(t, t);
    x += omega * z;
    r -= omega * t;
  }
  return {x, Status::out_of_iterations};
}

[[graph::function]] Solution steady_state(const Tensor& velocity, const Tensor& source, const Options& options = {}) {
  const ConvectionDiffusion model{velocity, 1.0 / (source.size() + 1)};
  return bicgstab(model, [scale = 1 / model.diagonal()](const Tensor& r) { return scale * r; }, source, options);
}

void report(const Solution& solution) {
  static const char* const names[] = {"converged", "breakdown", "out of iterations"};
  graph::print(names[static_cast<int>(solution.status)], solution.x[3], solution.x[7], solution.x[11]);
}

int main() {
  const Tensor source = graph::ones({15}, graph::f64);
  report(steady_state(0., source));
  report(steady_state(8., source));
  report(steady_state(-8., source));
  report(steady_state(8., source * 0));
  report(steady_state(8., source * NAN));
  report(steady_state(3., source, {.max_iterations = 2}));
}
