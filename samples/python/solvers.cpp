// A Python module of graph functions. `pip install .` builds it, and example.py uses it.
#include <graph/graph.hpp>
#include <graph/pybind11.hpp>
#include <utility>

using graph::Tensor;

/// Solves `a x = b` for a symmetric positive definite `a`. Also gives the number of steps.
[[graph::function]] std::pair<Tensor, int> conjugate_gradient(const Tensor& a, const Tensor& b, double tolerance,
                                                              int most_steps) {
  Tensor x = zeros_like(b), residual = b, direction = b, error = dot(b, b);
  const Tensor goal = error * tolerance * tolerance;
  int steps = 0;
  for (; steps < most_steps && error > goal; ++steps) {
    const Tensor image = matmul(a, direction), length = error / dot(direction, image);
    x += length * direction;
    residual -= length * image;
    const Tensor next = dot(residual, residual);
    direction = residual + next / error * direction;
    error = next;
  }
  return {x, steps};
}

/// The mean of all the vectors that it has been given.
class RunningMean {
 public:
  explicit RunningMean(int size) : mean_(graph::zeros({size}, graph::f64)) {}

  [[graph::function]] Tensor add(const Tensor& x) {
    mean_ += (x - mean_) / ++count_;
    return mean_;
  }

 private:
  Tensor mean_;
  int count_ = 0;
};

PYBIND11_MODULE(solvers, module) {
  namespace py = pybind11;
  py::register_exception<graph::Error>(module, "Error", PyExc_RuntimeError);
  // Other Python threads go on while it runs.
  module.def("conjugate_gradient", &conjugate_gradient, py::arg("a"), py::arg("b"), py::arg("tolerance") = 1e-6,
             py::arg("most_steps") = 1000, py::call_guard<py::gil_scoped_release>());
  // This keeps the GIL, which then guards the object's members.
  py::class_<RunningMean>(module, "RunningMean").def(py::init<int>()).def("add", &RunningMean::add);
}
