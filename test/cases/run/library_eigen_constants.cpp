// Constant matrices and tensors meet those that are made of arrays, on whichever device is the default.
#include <Eigen/Core>
#include <graph/eigen.hpp>
#include <graph/graph.hpp>
#include <vector>
using graph::print, graph::Tensor;
using Square = Eigen::Matrix<double, 5, 5>;

[[graph::function]] double shifted(const Tensor& x) {
  Square m = graph::to_eigen<Square>(outer(x, x));
  m += Square::Identity() * 2;
  return (m * Square::Ones()).trace();
}

[[graph::function]] Tensor counted(const Tensor& x) {
  std::vector<double> counts(20);
  counts[argmax(x).item<int>()] += 1;
  return sum(graph::tensor(counts) * graph::arange(20));
}

int main() {
  for (const double last : {0.0, 9.0}) {
    const Tensor x = graph::tensor({1.0, 2.0, 3.0, 1.0, last});
    print(shifted(x), counted(x));
  }
}
