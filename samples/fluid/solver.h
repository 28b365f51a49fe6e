#pragma once

#include <graph/graph.hpp>

/// An incompressible flow on a periodic square whose side is 2 pi.
struct Flow {
  /// A square matrix. Its rows go up along y, and its columns right along x.
  graph::Tensor vorticity;
  double viscosity = 0;
  int steps = 0;
};

/// Moves the flow on by that time, in steps that follow its speed.
[[graph::function]] void advance(Flow& flow, double time);

/// The mean of half the squared speed.
[[graph::function]] double energy(const Flow& flow);
