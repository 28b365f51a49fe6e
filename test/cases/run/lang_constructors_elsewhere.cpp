// Constructors and destructors that another source defines, inherited ones, and targets that another source picks.
// traces: smoothed <= 1
#include "lang_constructors_elsewhere.hpp"
using graph::print, graph::Tensor;

struct Counted : Smoother {
  using Smoother::Smoother;
  int uses = 7;
};

struct Named : Counted {
  using Counted::Counted;
};

[[graph::function]] Tensor smoothed(const Tensor& x) {
  const Stage stage(x.item<int>());
  if (x > 8) return Smoother(1.5).next(x);
  const Named named(x, 4);
  return named.next(x) + named.uses;
}

int main() {
  for (const double x : {1., 4., 9.}) print(smoothed(graph::full({}, x, graph::f64)));
  print(Smoother(3.0).next(1.0));
  print(applied_twice(halved, 8.0), applied_twice(Offset{1}, 8.0), applied_twice(Offset{2}, 8.0));
}
