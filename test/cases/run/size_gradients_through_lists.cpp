// Gradients go through pushes, pops and stacks whose sizes only the run knows, inside a graph and around one.
// traces: slopes <= 1
#include <graph/graph.hpp>
using graph::print, graph::tensor, graph::Tensor, graph::TensorList;

[[graph::function]] TensorList peaks(const Tensor& x) {
  TensorList kept;
  for (const Tensor& each : x) {
    while (!kept.empty() && kept.back() < each) kept.pop_back();
    kept.push_back(kept.empty() ? square(each) : each * kept.back());
  }
  return kept;
}

Tensor energy(const Tensor& x) {
  const Tensor found = stack(peaks(x));
  return sum(softmax(found) * cumsum(found)) + sum(outer(found, x));
}

[[graph::function]] Tensor slopes(const Tensor& x) {
  const auto steepness = [](const Tensor& y) { return sum(square(grad(energy, y))); };
  return graph::stack({grad(energy, x), grad(steepness, x)});
}

// A recurrence of unknown length, whose every state counts.
[[graph::function]] Tensor decay(const Tensor& rate) {
  const auto total = [](const Tensor& r) {
    TensorList states{tensor({1.0, 2.0})};
    while (sum(states.back()) > 0.01) states.push_back(states.back() * r);
    return sum(stack(states));
  };
  return grad(total, rate);
}

int main() {
  for (const Tensor& x : {tensor({0.9, 0.5, 0.2, 0.3}), tensor({0.1, 0.2, 0.3, 0.4}), tensor({0.9, 0.8, 0.6, 0.1})}) {
    print(slopes(x));
    print(grad(energy, x));
  }
  for (const double rate : {0.5, 0.95, 0.0}) print(decay(graph::full({}, rate)));
}
