// Gradients with respect to a list, and through calls that each add to one.
#include <graph/graph.hpp>
using graph::print, graph::Tensor, graph::TensorList;

Tensor weighted(const TensorList& list) {
  Tensor total = 0.0;
  for (int i = 0; i < list.size(); ++i) total += (i + 1) * sum(square(list[i]));
  return total;
}

[[graph::function]] TensorList slopes(const TensorList& list) { return graph::grad(weighted, list); }

[[graph::function]] Tensor slopes_of_halvings(Tensor x) {
  TensorList list;
  for (; max(x) > 1; x /= 2) list.push_back(x);
  return stack(graph::grad(weighted, list));
}

[[graph::function]] void record(TensorList& list, const Tensor& x) { list.push_back(sin(x)); }

int main() {
  const TensorList ragged{graph::tensor({1., 2.}), graph::tensor({3.}), graph::tensor({4., 5., 6.})};
  for (const Tensor& each : slopes(ragged)) print(each);
  print(slopes({}).size(), slopes_of_halvings(graph::tensor({9., 1.})), slopes_of_halvings(graph::tensor({3., 2.})));
  for (const Tensor& each : graph::grad(weighted, TensorList{graph::tensor({1.F}), graph::tensor({{2.}})})) print(each);

  const auto recorded = [](const Tensor& x) {
    TensorList list;
    for (int i = 0; i < 20000; ++i) record(list, x + i);
    return sum(stack(list));
  };
  print(sum(graph::grad(recorded, graph::linspace(0, 1, 64, graph::f64))));
  try {
    graph::map_tensors([](const Tensor& x) { return x; }, ragged);
  } catch (const graph::Error& error) {
    print(error.what());
  }
}
