#pragma once

#include <graph/graph.hpp>

/// A Kalman filter for a rigid body. Its 12 states are a position and three angles, and the rates of those. A sensor
/// reads the first six, 100 times a second.
class Filter {
 public:
  using Tensor = graph::Tensor;
  static constexpr int kStates = 12, kReadings = 6;
  static constexpr double kStep = 0.01, kDrift = 1e-6, kNoise = 0.01;

  /// Gives the new estimate. A bad reading changes nothing.
  [[graph::function]] Tensor tick(const Tensor& z) {
    check(all(isfinite(z)), "the reading is not finite");
    const Tensor expected = matmul(motion_, state_);
    const Tensor spread = matmul(matmul(motion_, covariance_), transpose(motion_)) + drift_;
    const Tensor seen = matmul(sensor_, spread);
    const Tensor gain = transpose(solve(matmul(seen, transpose(sensor_)) + noise_, seen));
    state_ = expected + matmul(gain, z - matmul(sensor_, expected));
    const Tensor remaining = spread - matmul(gain, seen);
    // Rounding would otherwise make it less and less symmetric.
    covariance_ = (remaining + transpose(remaining)) * 0.5;
    return state_;
  }

 private:
  static Tensor identity(int size) { return graph::eye(size, graph::f64); }

  Tensor motion_ = identity(kStates) + kStep * pad(identity(kReadings), {{0, kReadings}, {kReadings, 0}});
  Tensor sensor_ = narrow(identity(kStates), 0, 0, kReadings);
  Tensor drift_ = kDrift * identity(kStates), noise_ = kNoise * identity(kReadings);
  Tensor state_ = graph::zeros({kStates}, graph::f64), covariance_ = identity(kStates);
};
