// Virtual calls, function pointers and lambdas made outside follow their target on every call.
// traces: Network::run <= 2
#include <graph/graph.hpp>
#include <memory>
#include <utility>
#include <vector>
using graph::print, graph::tensor, graph::Tensor;

class Layer {
 public:
  virtual ~Layer() {}
  virtual Tensor forward(const Tensor& x) = 0;
  virtual int cost() const { return 1; }
  Tensor twice(const Tensor& x) { return forward(forward(x)); }
};

class Shift final : public Layer {
 public:
  explicit Shift(double by) : by_(by) {}
  Tensor forward(const Tensor& x) override { return x + by_; }

 private:
  double by_;
};

struct Named {
  virtual ~Named() = default;
  int id = 7;
};

template <int Limit>
struct Grow : Named, Layer {
  Tensor forward(const Tensor& x) override {
    Tensor y = x;
    while (y < Limit) y *= factor;
    return y + id;
  }
  int cost() const override { return Layer::cost() + 4; }
  Tensor factor = 2;
};

struct Network {
  std::vector<std::unique_ptr<Layer>> layers;
  std::shared_ptr<Layer> head;

  [[graph::function]] std::pair<Tensor, int> run(Tensor x) {
    int cost = 0;
    for (const auto& layer : layers) {
      x = layer->twice(x);
      cost += layer->cost();
    }
    return {head ? head->forward(x) : x, cost};
  }
};

Tensor flip(const Tensor& x) { return x > 0 ? -x : x * 10; }
namespace ops {
Tensor square(const Tensor& x) { return x * x; }
}  // namespace ops
double third(double x) { return x / 3; }
double third(double x, double y) { return (x + y) / 3; }

template <class F>
auto call_with(F&& function, double x) {
  return function(x);
}
double negated(double x) { return -x; }

[[graph::function]] Tensor activate(Tensor (*function)(const Tensor&), const Tensor& x) {
  double (*scalar)(double) = third;
  return function(x) + (*scalar)(x.item<double>()) + call_with(negated, x.item<double>());
}

template <class F>
[[graph::function]] Tensor iterate(F step, Tensor x) {
  while (x < 50) x = step(x);
  return x;
}

[[graph::function]] Tensor inner(const Tensor& x) {
  return iterate([&](const Tensor& y) { return y + x; }, x);
}

int main() {
  Network network;
  network.layers.push_back(std::make_unique<Shift>(1));
  network.layers.push_back(std::make_unique<Grow<20>>());
  for (int round = 0; round < 3; ++round) {
    const auto [y, cost] = network.run(1.0);
    print(y, cost);
    network.layers[0] = std::make_unique<Shift>(round + 2);
    if (round == 1) network.head = std::make_shared<Grow<100>>();
  }

  for (Tensor (*function)(const Tensor&) : {flip, ops::square, static_cast<Tensor (*)(const Tensor&)>(graph::relu)}) {
    print(activate(function, 3.0), activate(function, -6.0));
  }

  Tensor rate = 2;
  for (int offset : {1, 5}) {
    const auto affine = [&rate, offset](const Tensor& x) { return x * rate + offset; };
    const auto twice = [affine](const auto& x) { return affine(affine(x)); };
    const auto entry = [&] [[graph::function]] (const Tensor& x) { return x > 0 ? twice(x) : x; };
    print(iterate(affine, 1), iterate(twice, 1), entry(1));
    rate = 3;
  }
  print(iterate([](const Tensor& x) { return x * x; }, 3), inner(15));
}
