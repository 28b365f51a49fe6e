// Extra results, objects as functions, cuts, and eager gradients through graph functions that write state.
#include <graph/graph.hpp>
#include <tuple>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

struct Halving {
  double limit;
  std::tuple<Tensor, int> operator()(Tensor x) const {
    int steps = 0;
    for (; x > limit; ++steps) x /= 2;
    return {x * x, steps};
  }
};

[[graph::function]] void forms(const Tensor& x, double scale) {
  const auto [result, slope] = graph::value_and_grad(Halving{1}, x);
  const auto [loss, steps] = result;
  print(loss, steps, slope, graph::grad(Halving{scale}, x));
  print(graph::grad([](auto v) { return v * v.template item<double>() + stop_gradient(v); }, x));
  print(graph::grad([](const Tensor& v) { return v * v; }, scale));
  const auto second = [](const std::vector<Tensor>& all) { return all[1] * all[1]; };
  const std::vector<Tensor> slopes = graph::grad(second, std::vector<Tensor>{x, x});
  print(slopes[0], slopes[1]);
}

[[graph::function]] Tensor power(const Tensor& x, int n) {
  Tensor y = 1.0;
  for (int i = 0; i < n; ++i) y = y * x;
  return y;
}

[[graph::function]] Tensor curvature(const Tensor& x, int n) {
  return graph::grad([&](const Tensor& a) { return graph::grad([&](const Tensor& b) { return power(b, n); }, a); }, x);
}

[[graph::function]] Tensor through_writes(const Tensor& x) {
  const auto recurrence = [](Tensor v) -> Tensor {
    for (int i = 1; i < v.shape(0); ++i) {
      if (v[i] == 0) break;
      if (v[i] < 0) return 10 * v[i - 1];
      v[i] *= v[i - 1];
    }
    return sum(v);
  };
  return graph::grad(recurrence, x);
}

struct Cell {
  Tensor state;
  [[graph::function]] void step(const Tensor& input) {
    print("step");
    if (state > 0) state = state * input;
  }
};

int main() {
  const Tensor x = graph::full({}, 6.0);
  forms(x, 2);
  forms(x / 12, 3);
  print(curvature(x, 3), curvature(x, 0), graph::grad([](const Tensor& v) { return curvature(v, 4); }, x));
  print(graph::grad([](const Tensor& a) { return graph::grad([](const Tensor& b) { return power(b, 3); }, a); }, x));
  for (const double third : {4.0, 0.0, -1.0}) print(through_writes(tensor({2.0, 3.0, third, 5.0})));
  const auto twice = [](const Tensor& v) {
    Cell cell{v};
    cell.step(v);
    cell.step(v + 1);
    return cell.state;
  };
  print(graph::grad(twice, x));
}
