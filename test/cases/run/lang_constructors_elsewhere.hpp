#pragma once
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

struct Stage {
  [[graph::function]] explicit Stage(int number);
  [[graph::function]] ~Stage();
  int id;
};
