// A counted loop that indexes a vector unrolls, and may still leave early on a tensor.
// traces: Network::forward <= 1
#include <cstddef>
#include <graph/graph.hpp>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

struct Network {
  std::vector<Tensor> layers;

  [[graph::function]] Tensor forward(Tensor x) const {
    int used = 0;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      x = matmul(layers[i], x);
      ++used;
      if (max(x) > 20) break;
    }
    print("layers used", used);
    return x;
  }
};

int main() {
  Network net{{tensor({{1, 1}, {0, 2}}), tensor({{3, 0}, {1, 1}}), tensor({{0, 1}, {1, 0}})}};
  print(net.forward(tensor({1, 1})));
  print(net.forward(tensor({30, 1})));
  net.layers[1] = tensor({{50, 0}, {0, 1}});
  print(net.forward(tensor({1, 1})));
}
