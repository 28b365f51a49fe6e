// Fields and methods of bases, reached through const objects, references and pointers.
#include <graph/graph.hpp>
#include <iostream>

using graph::Tensor;

struct Weighted {
  Tensor weight;
  Tensor scaled(const Tensor& x) const { return weight * x; }
};
struct Biased : Weighted {
  int bias;
};
struct Named {
  int number;
};
struct Layer : Named, Biased {};

[[graph::function]] Tensor by_reference(const Biased& layer) { return layer.weight * 2 + layer.bias; }
[[graph::function]] Tensor two_up(const Layer& layer) { return layer.scaled(layer.weight) + layer.number + layer.bias; }
[[graph::function]] Tensor by_pointer(const Layer* layer) { return layer->weight + (*layer).weight + layer->number; }
[[graph::function]] Tensor of_copy(const Layer& layer) {
  const Layer copy = layer;
  return copy.weight - static_cast<const Layer&&>(copy).Weighted::weight * copy.bias;
}

int main() {
  for (int i = 1; i <= 3; ++i) {
    const Layer layer{{100 * i}, {{graph::full({}, i)}, 10 * i}};
    std::cout << by_reference(layer).item<int>() << ' ' << two_up(layer).item<int>() << ' '
              << by_pointer(&layer).item<int>() << ' ' << of_copy(layer).item<int>() << '\n';
  }
}
