#include "lang_constructors_elsewhere.hpp"

void Smoother::rescale() { gain_ /= static_cast<double>(history_.size()); }

Smoother::Smoother(const graph::Tensor& first, int taps) {
  for (int i = 0; i < taps; ++i) history_.push_back(first * i);
  if (first > 2) gain_ = 0.5;
  rescale();
}

Smoother::Smoother(double level) : Smoother(graph::full({}, level, graph::f64), 2) {}

double applied_twice(const std::function<double(double)>& f, const graph::Tensor& x) { return f(f(x.item<double>())); }

Stage::Stage(int number) : id(number * 10) { graph::print("begin", id); }
Stage::~Stage() { graph::print("end", id); }
