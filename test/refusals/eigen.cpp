// What has no staged form among Eigen's types and functions. test/library follows the advice.
#include <eigen3/Eigen/Dense>
#include <graph/graph.hpp>

[[graph::function]] double determinant(const Eigen::Matrix2d& m) {
  return m.determinant();  // refused: graph-opaque-call
  // says: works on Eigen's objects in a way that has no staged form; compute with the tensors of graph::from_eigen
}

[[graph::function]] void parts_and_integers(Eigen::Matrix2d& m, Eigen::Vector2i& counts) {
  m.row(0).setZero();             // refused: graph-opaque-call
  m = Eigen::Matrix2d::Random();  // refused: graph-opaque-call
  counts = counts / 2;            // refused: graph-opaque-call
}

Eigen::Quaterniond attitude;
[[graph::function]] void refers() {
  const Eigen::Quaterniond& same = attitude;  // refused: graph-unsupported
  // says: is one of Eigen's types, whose coefficients a graph cannot follow
}

double doubled(Eigen::Matrix2d& m) { return m(0, 0) *= 2; }

[[graph::function]] void read_late(Eigen::Matrix2d& m) {
  m = m + m.transpose();  // refused: graph-unsupported
  // says: Eigen would read this transpose while it overwrites the target
  m = m + m.transpose().eval();
  m = m * doubled(m);  // refused: graph-unsupported
  // says: this operand writes something, and Eigen reads the other operands only afterwards
}
