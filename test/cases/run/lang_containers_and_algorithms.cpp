// Maps, references as results, and standard algorithms that call lambdas.
// traces: Model::largest <= 1
#include <algorithm>
#include <deque>
#include <functional>
#include <graph/graph.hpp>
#include <iterator>
#include <map>
#include <numeric>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>
using graph::print, graph::tensor, graph::Tensor, graph::Variable;

using Parameters = std::map<std::string, Tensor>;

[[graph::function]] Parameters decayed(Parameters& parameters, const std::unordered_map<int, double>& rates) {
  Parameters norms;
  for (auto& [name, value] : parameters) {
    while (sum(value) > 4) value *= rates.at(1);
    norms[name + "_sum"] = sum(value);
  }
  if (parameters.contains("b") && parameters.find("z") == parameters.end()) parameters["b"] += 1;
  return norms;
}

struct Model {
  Tensor best = 0;
  Variable weight{tensor({1, 2})};

  [[graph::function]] const Tensor& largest(const Tensor& x) {
    if (x > best) best = x;
    return best;
  }
  [[graph::function]] Model& scaled(int by) {
    weight *= by;
    return *this;
  }
  [[graph::function]] std::tuple<Variable, Tensor*> parts() { return {weight, &best}; }
};

Tensor halved(const Tensor& x) { return x / 2; }
int bump(int& n) { return ++n; }

[[graph::function]] Tensor algorithms(std::vector<Tensor> xs, const std::deque<Tensor>& more) {
  std::for_each(xs.begin(), xs.end(), [&](Tensor& x) { x += more.front(); });
  std::transform(xs.begin(), xs.end(), xs.begin(), halved);
  std::vector<double> values;
  std::transform(xs.begin(), xs.end(), std::back_inserter(values), [](const Tensor& x) { return x.item<double>(); });
  const Tensor largest = std::accumulate(xs.begin(), xs.end(), Tensor(0.0), [](Tensor best, const auto& x) {
    if (x > best) best = x;
    return best;
  });
  print(std::accumulate(values.begin(), values.end(), 0), largest,
        std::count_if(values.begin(), values.end(), [](double v) { return v > 1; }),
        std::all_of(xs.begin(), xs.end(), [](const Tensor& x) { return x > 1; }) ? "all" : "not all");

  std::vector<int> order{0, 2, 1};
  std::sort(order.begin(), order.end(), [](int a, int b) { return a > b; });
  int n = largest.item<int>();
  const std::pair<int, int> late{n, bump(n)};
  return std::apply([&](int a, int b) { return xs[order[0]] + a * 10 + b; }, late) + std::invoke(halved, largest);
}

int main() {
  Parameters parameters{{"a", tensor({8.0, 8.0})}, {"b", tensor({1.0})}};
  for (int round = 0; round < 3; ++round) {
    for (const auto& [name, value] : decayed(parameters, {{1, 0.5 / (round + 1)}})) print(name, value);
    parameters[round == 0 ? "a" : "c"] = tensor({9.0, 3.0});
  }

  Model models[2];
  for (Model& model : models) {
    print(&model.largest(3) == &model.best, &model.scaled(2).scaled(3) == &model);
    auto [weight, best] = model.parts();
    weight += 1;
    print(model.weight, *best, best == &model.best);
  }

  print(algorithms({1.0, 8.0, 4.0}, {0.0}));
  print(algorithms({3.0, 2.0, 9.0}, {1.0}));
}
