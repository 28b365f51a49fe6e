#include <graph/graph.hpp>
using graph::Tensor;

static int lowest = 1;
void set_floor(int value) { lowest = value; }

[[graph::function]] Tensor halved(const Tensor& x, int& steps) {
  Tensor rest = x;
  for (; rest > lowest; ++steps) rest /= 2;
  return rest;
}
