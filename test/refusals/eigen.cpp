// Eigen's objects stay outside graph functions. test/library follows the advice.
#include <eigen3/Eigen/Core>
#include <graph/graph.hpp>

[[graph::function]] double coefficient(const Eigen::Matrix2d& m) {
  return m(0, 1);  // refused: graph-opaque-call
  // says: works on Eigen's objects, which a graph cannot hold; call graph::from_eigen in the caller
}

Eigen::Matrix2d gain;
[[graph::function]] void refers() {
  const Eigen::Matrix2d& same = gain;  // refused: graph-unsupported
  // says: is one of Eigen's types, whose coefficients a graph cannot follow
}
