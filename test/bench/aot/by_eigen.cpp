#include "by_eigen.h"

#include <Eigen/Dense>

namespace {

template <int kRows, int kColumns = kRows>
using Matrix = Eigen::Matrix<double, kRows, kColumns>;

struct Filter {
  Filter() { motion.topRightCorner<6, 6>().diagonal().setConstant(0.01); }

  Matrix<12> motion = Matrix<12>::Identity(), drift = 1e-6 * motion, covariance = motion;
  Matrix<6, 12> sensor = Matrix<6, 12>::Identity();
  Matrix<6> noise = 0.01 * Matrix<6>::Identity();
  Matrix<12, 1> state = Matrix<12, 1>::Zero();
} filter;

}  // namespace

void tick_by_eigen(const double* z, double* estimate) {
  Filter& f = filter;
  const Eigen::Map<const Matrix<6, 1>> reading(z);
  if (!reading.allFinite()) return;
  const Matrix<12, 1> expected = f.motion * f.state;
  const Matrix<12> spread = f.motion * f.covariance * f.motion.transpose() + f.drift;
  const Matrix<6, 12> seen = f.sensor * spread;
  const Matrix<12, 6> gain = (seen * f.sensor.transpose() + f.noise).partialPivLu().solve(seen).transpose();
  f.state = expected + gain * (reading - f.sensor * expected);
  const Matrix<12> remaining = spread - gain * seen;
  f.covariance = (remaining + remaining.transpose()) * 0.5;
  Matrix<12, 1>::Map(estimate) = f.state;
}
