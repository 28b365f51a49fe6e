#pragma once
#include <functional>
#include <graph/graph.hpp>
#include <vector>

class Smoother {
 public:
  [[graph::function]] Smoother(const graph::Tensor& first, int taps);
  [[graph::function]] explicit Smoother(double level);

  graph::Tensor next(const graph::Tensor& x) const { return (x + history_.back()) * gain_; }

 private:
  void rescale();

  std::vector<graph::Tensor> history_;
  double gain_ = 1;
};

// Only the main source puts these into a std::function.
inline double halved(double x) { return x / 2; }
struct Offset {
  double operator()(double x) const { return x + by; }
  double by;
};
[[graph::function]] double applied_twice(const std::function<double(double)>& f, const graph::Tensor& x);

struct Stage {
  [[graph::function]] explicit Stage(int number);
  [[graph::function]] ~Stage();
  int id;
};
