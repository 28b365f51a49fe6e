// The Navier-Stokes equations for the vorticity w:  dw/dt = viscosity * laplacian(w) - velocity . grad(w).
// Derivatives are taken of the spectrum, where they are products, and the one product of fields is taken on the grid.
#include "solver.h"

#include <algorithm>
#include <complex>
#include <numbers>

using graph::f64, graph::Tensor;
using namespace std::complex_literals;
namespace fft = graph::fft;

namespace {

struct Velocity {
  Tensor x, y;
};

/// The wavenumbers of the spectrum of a real field.
struct Grid {
  explicit Grid(std::int64_t points)
      : size(points),
        kx(fft::rfftfreq(points, 1.0 / points, f64)),
        ky(expand_dims(fft::fftfreq(points, 1.0 / points, f64), 1)),
        squares(kx * kx + ky * ky) {}

  Tensor field(const Tensor& spectrum) const { return fft::irfftn(spectrum, {size, size}); }

  /// From the stream function, whose Laplacian is minus the vorticity.
  Velocity velocity(const Tensor& w) const {
    const Tensor stream = w / maximum(squares, 1);
    return {field(1i * ky * stream), field(-1i * kx * stream)};
  }

  /// The top third of the wavenumbers is dropped, since a product would fold those back onto the others.
  Tensor advection(const Tensor& w) const {
    const Velocity u = velocity(w);
    const Tensor change = fft::rfftn(u.x * field(1i * kx * w) + u.y * field(1i * ky * w));
    return where(3 * maximum(kx, abs(ky)) < size, -change, 0);
  }

  std::int64_t size;
  Tensor kx, ky, squares;
};

/// Runge and Kutta's rule of the fourth order. The viscous decay is exact, so it does not limit the step.
Tensor step(const Grid& grid, const Tensor& w, double viscosity, double dt) {
  const Tensor decay = exp(-viscosity * dt / 2 * grid.squares), halfway = decay * w;
  const Tensor a = decay * grid.advection(w);
  const Tensor b = grid.advection(halfway + dt / 2 * a);
  const Tensor c = grid.advection(halfway + dt / 2 * b);
  const Tensor d = grid.advection(decay * (halfway + dt * c));
  return decay * (halfway + dt / 6 * (a + 2 * (b + c))) + dt / 6 * d;
}

}  // namespace

[[graph::function]] void advance(Flow& flow, double time) {
  const Grid grid(flow.vorticity.shape(0));
  Tensor w = fft::rfftn(flow.vorticity);
  while (time > 0) {
    const Velocity u = grid.velocity(w);
    const double speed = max(abs(u.x) + abs(u.y)).item<double>();
    graph::check(speed < 1e4, "the flow is too fast to follow; scale it down, or raise the viscosity");
    // No particle passes more than one cell in a step.
    const double dt = std::min(time, 2 * std::numbers::pi / grid.size / speed);
    w = step(grid, w, flow.viscosity, dt);
    time -= dt;
    ++flow.steps;
  }
  flow.vorticity = grid.field(w);
}

[[graph::function]] double energy(const Flow& flow) {
  const Velocity u = Grid(flow.vorticity.shape(0)).velocity(fft::rfftn(flow.vorticity));
  return mean(u.x * u.x + u.y * u.y).item<double>() / 2;
}
