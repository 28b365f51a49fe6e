// Eigen's matrices as arguments, members, globals, locals and results, of fixed and dynamic sizes in both orders.
// traces: Filter::step <= 1
// traces: running_sum <= 4
// nodes: running_sum <= 150
// nodes: gram <= 300
// traces: Particles::advance <= 1
// nodes: Particles::advance <= 800
#include <Eigen/Dense>
#include <graph/eigen.hpp>
#include <graph/graph.hpp>
#include <iostream>
#include <optional>
#include <string>
#include <vector>
using Eigen::Matrix2d, Eigen::Matrix3d, Eigen::MatrixXd, Eigen::Vector2d, Eigen::Vector3d, Eigen::VectorXd;
using graph::from_eigen, graph::print, graph::tensor, graph::Tensor, graph::to_eigen;
using RowMajor = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>;
using RowsOfInts = Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Vector3d gravity(0, 0, -9.81);
const Matrix2d kNoise{{0.01, 0}, {0, 0.02}};

struct Filter {
  [[graph::function]] double step(double measured, double dt) {
    Matrix2d motion;
    motion << 1, dt, 0, 1;
    state = motion * state;
    covariance = motion * covariance * motion.transpose() + kNoise;
    const Eigen::RowVector2d seen(1, 0);
    const double surprise = measured - seen.dot(state);
    if (std::abs(surprise) > 5) return 0;
    const Vector2d gain = covariance * seen.transpose() / (covariance(0, 0) + 0.5);
    state += gain * surprise;
    covariance = (Matrix2d::Identity() - gain * seen) * covariance;
    return covariance.trace();
  }
  Vector2d state = Vector2d::Zero();
  Matrix2d covariance = Matrix2d::Identity();
};

[[graph::function]] RowMajor coefficients(RowMajor m, const Eigen::Matrix<float, 2, 3>& other, const Tensor& at) {
  const int i = at.item<int>();
  m(i % 2, i) += other(1 - i % 2, i);
  m.coeffRef(0, 1) = m.coeff(1, 2) + other(3) + m(3) + m.data()[i];
  for (Eigen::Index row = 0; row < m.rows(); ++row) m(row, m.cols() - 1) *= m.size();
  return m;
}

[[graph::function]] void running_sum(VectorXd& v) {
  for (Eigen::Index i = 1; i < v.size(); ++i) v[i] += v(i - 1);
}

[[graph::function]] MatrixXd gram(const MatrixXd& a) {
  MatrixXd result = MatrixXd::Zero(a.cols(), a.cols());
  for (int i = 0; i < a.cols(); ++i) {
    for (int j = 0; j < a.cols(); ++j) {
      for (int k = 0; k < a.rows(); ++k) result(i, j) += a(k, i) * a(k, j);
    }
  }
  return result;
}

[[graph::function]] MatrixXd through_tensors(MatrixXd& a, const RowsOfInts& counts, const VectorXd& v) {
  a = to_eigen<MatrixXd>(from_eigen(a) * from_eigen(counts) + from_eigen(v));
  const MatrixXd copy = a;
  a.setConstant(v.sum());
  print(from_eigen(to_eigen<RowsOfInts>(from_eigen(copy))), from_eigen(copy * v), from_eigen(v.transpose()));
  return copy.transpose() * copy;
}

[[graph::function]] VectorXd leading(const Tensor& x, const Tensor& count) {
  return to_eigen<VectorXd>(slice(x, 0, 0, count));
}

[[graph::function]] Vector3d misfit(const Tensor& x, const Tensor& count) {
  return to_eigen<Vector3d>(slice(x, 0, 0, count));
}

[[graph::function]] VectorXd made(int n, double value) {
  VectorXd v(n), w;
  v.setOnes();
  w.resize(n);
  w.fill(value);
  Eigen::ArrayXd both = v.array() * 2 + w.array().square() / VectorXd::Constant(n, 4).array() - 1;
  both *= -both.abs();
  return both.matrix().cwiseProduct(Eigen::VectorXi::Ones(n).cast<double>());
}

Vector3d drag(const Vector3d& velocity) { return -0.1 * velocity.norm() * velocity; }

struct Particles {
  [[graph::function]] std::optional<Vector3d> advance(double dt) {
    std::optional<Vector3d> lowest;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      velocities[i] += dt * (gravity + drag(velocities[i]) + Vector3d::UnitZ().cross(velocities[i]));
      positions[i] += dt * velocities[i];
      if (positions[i].z() >= 0) continue;
      positions[i].z() = 0;
      velocities[i] = Vector3d(velocities[i].x(), velocities[i].y(), 1).normalized();
    }
    lowest = positions[0].z() < positions[1].z() ? positions[0] : positions[1];
    return lowest;
  }
  std::vector<Vector3d> positions, velocities;
};

// The advice for what has no staged form.
[[graph::function]] Vector3d solved(const Matrix3d& a, Vector3d b) {
  while (b.squaredNorm() > 0.01) {
    b = to_eigen<Vector3d>(graph::host_value(from_eigen(b), [&] { return from_eigen(a.ldlt().solve(b)); }));
  }
  print(b.transpose().eval());
  return b;
}

struct Estimate {
  VectorXd mean;
  int age;
};

// Eigen's move assignment is a swap.
[[graph::function]] double moved_in(VectorXd& kept, VectorXd& given, Estimate& estimate) {
  kept = std::move(given);
  Estimate next{kept * 2, estimate.age + 1};
  estimate = std::move(next);
  next = {given, 0};
  for (double& each : kept) each += 1;
  return next.mean.sum();
}

int main() {
  VectorXd kept{{1, 2}}, given{{3, 4}};
  Estimate estimate{kept, 0};
  for (int call = 0; call < 2; ++call) {
    print(moved_in(kept, given, estimate));
    print(from_eigen(kept), from_eigen(given), from_eigen(estimate.mean));
  }
  Filter filter;
  for (const double measured : {1.0, 2.2, 40.0, 3.9}) print(filter.step(measured, measured / 4));
  print(from_eigen(filter.state), from_eigen(filter.covariance));

  const RowMajor m{{1, 2, 3}, {4, 5, 6}};
  for (int i = 0; i < 3; ++i) print(from_eigen(coefficients(m, m * 10, i)));

  for (const int size : {300, 5, 0, 41, 1000}) {
    VectorXd v = VectorXd::LinSpaced(size, 1, size);
    running_sum(v);
    print(v.sum());
  }
  for (const int rows : {2, 40}) {
    const MatrixXd a = MatrixXd::NullaryExpr(rows, rows + 1, [](auto i, auto j) { return std::sin(i + 2. * j); });
    print((gram(a) - a.transpose() * a).norm() < 1e-9, gram(a)(1, 2));
  }

  MatrixXd a{{1, 2, 3}, {4, 5, 6}};
  const VectorXd v{{0.5, 1.5, 2.5}};
  for (int call = 0; call < 2; ++call) print(from_eigen(through_tensors(a, RowsOfInts{{1, 0, 2}, {3, 1, 1}}, v)));
  print(from_eigen(a));

  const Tensor x = graph::arange(30);
  for (const int count : {2, 0, 20}) print(from_eigen(leading(x, count)));
  for (const int count : {3, 4}) {
    try {
      print(from_eigen(misfit(x, count)));
    } catch (const graph::Error& error) {
      const std::string text = error.what();
      std::cout << text.substr(text.find("to_eigen")) << '\n';
    }
  }
  for (const int n : {2, 3, 0, 5}) print(from_eigen(made(n, n + 0.5)));

  Particles particles;
  for (int i = 0; i < 30; ++i) {
    particles.positions.emplace_back(i, 0, 1 - 0.03 * i);
    particles.velocities.emplace_back(1, 0.1 * i, 0);
  }
  for (int tick = 0; tick < 4; ++tick) {
    const Vector3d lowest = *particles.advance(0.1 + 0.01 * tick);
    print(from_eigen(lowest), from_eigen(particles.velocities.back()));
    gravity.z() += 1;
  }
  print(from_eigen(solved(Matrix3d::Identity() * 3 + Matrix3d::Ones(), {1, 2, 3})));
}
