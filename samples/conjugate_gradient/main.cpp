// Solves A x = b by conjugate gradients.
//
//   conjugate_gradient                        a built-in heat flow problem
//   conjugate_gradient A.npy b.npy [x.npy]    your system, as numpy.save wrote it; the solution goes to x.npy
#include <filesystem>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "solver.h"

using graph::Tensor;

namespace {

constexpr double kTolerance = 1e-10;

template <class... Parts>
void require(bool holds, const Parts&... message) {
  if (holds) return;
  std::ostringstream text;
  (text << ... << message);
  throw std::runtime_error(text.str());
}

Tensor load_numbers(const std::string& path) {
  Tensor numbers = astype(graph::load_npy(path), graph::f64);
  require(numbers.size() > 0, path, " is empty");
  require(all(isfinite(numbers)).item<bool>(), path, " holds NaN or infinity");
  return numbers;
}

Tensor load_matrix(const std::string& path) {
  Tensor a = load_numbers(path);
  require(a.ndim() == 2 && a.shape(0) == a.shape(1), path, " must be a square matrix, but its shape is ", a.shape());
  require((max(abs(a - transpose(a))) <= 1e-6 * max(abs(a))).item<bool>(), path, " is not symmetric");
  return a;
}

/// A vector or a single column.
Tensor load_right_side(const std::string& path, std::int64_t rows) {
  Tensor b = load_numbers(path);
  require(b.ndim() > 0 && b.shape(0) == rows && b.size() == rows, path, " must have the matrix's ", rows,
          " rows and one column, but its shape is ", b.shape());
  return b;
}

Tensor solve_and_report(const Tensor& a, const Tensor& b) {
  const auto [x, steps] = solve_cg(a, b, kTolerance);
  graph::print("steps:", steps);
  graph::print("residual:", norm(matmul(a, x) - b));
  graph::print("x:", x);
  return x;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> paths(argv + 1, argv + argc);
  if (paths.size() == 1 || paths.size() > 3) {
    std::cerr << "usage: conjugate_gradient [A.npy b.npy [x.npy]]\n";
    return 2;
  }
  try {
    if (paths.empty()) {
      solve_and_report(rod_matrix(15), graph::ones({15}, graph::f64));
      return 0;
    }
    const Tensor a = load_matrix(paths[0]);
    const Tensor b = load_right_side(paths[1], a.shape(0));
    const bool saves = paths.size() == 3;
    if (saves && std::filesystem::exists(paths[2])) {
      require(!std::filesystem::equivalent(paths[2], paths[0]) && !std::filesystem::equivalent(paths[2], paths[1]),
              paths[2], " is an input, and would be overwritten");
    }
    const Tensor x = solve_and_report(a, reshape(b, {-1}));
    if (saves) graph::save_npy(paths[2], reshape(x, b.shape()));
  } catch (const std::runtime_error& error) {
    std::cerr << "conjugate_gradient: " << error.what() << '\n';
    return 1;
  }
}
