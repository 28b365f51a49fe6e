// A virtual call follows the object's dynamic type on every call.
// traces: run_layer <= 2
#include <graph/graph.hpp>
using graph::print, graph::tensor, graph::Tensor;

struct Layer {
  virtual ~Layer() = default;
  virtual Tensor forward(const Tensor& x) const {
    if (sum(x) < 0) return -x;
    return x;
  }
};

struct Doubling : Layer {
  Tensor forward(const Tensor& x) const override {
    Tensor y = Layer::forward(x);
    while (sum(y) < 20) y *= 2;
    return y;
  }
};

[[graph::function]] Tensor run_layer(const Layer& layer, const Tensor& x) { return layer.forward(x) + 1; }

int main() {
  Layer plain;
  Doubling doubling;
  for (Tensor x : {tensor({1, 2}), tensor({-9, -3})}) {
    print(run_layer(plain, x));
    print(run_layer(doubling, x));
  }
}
