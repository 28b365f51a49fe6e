// What a first call makes is made once for each object, from that call's values, and not by a call that fails first.
// traces: Scale::apply <= 2
// traces: counted <= 1
// traces: Lazy::operator() <= 2
#include <cstdlib>
#include <graph/graph.hpp>
#include <memory>
#include <optional>
using graph::print, graph::tensor, graph::Tensor, graph::Variable;

struct Scale {
  std::unique_ptr<Variable> first;
  std::shared_ptr<Variable> total;
  std::optional<Variable> steps;

  void build(const Tensor& x) {
    if (!first) first = std::make_unique<Variable>(x);
    if (total == nullptr) total = std::make_shared<Variable>(zeros_like(x));
  }

  [[graph::function]] Tensor apply(const Tensor& x) {
    graph::check(x > 0, "positive");
    build(x);
    for (int i = 0; i < 3; ++i) {
      if (!steps.has_value()) steps = Variable(0);
      *steps += 1;
    }
    *total += x;
    return total->value() / *first + *steps * 100;
  }
};

struct Affine {
  Affine(const Tensor& like, int offset) : weight(like * 2), bias(offset) {}
  Variable weight, bias;
};

struct Lazy {
  std::optional<Affine> layer;
  std::unique_ptr<Affine> other;

  [[graph::function]] Tensor operator()(const Tensor& x) {
    if (!layer) layer.emplace(x, 1);
    if (!other) other = std::make_unique<Affine>(x + 1, 2);
    layer->bias += 1;
    return x * layer->weight + layer->bias + other->weight;
  }
};

[[graph::function]] Tensor counted(const Tensor& x) {
  static int calls = 0;
  static Variable total(graph::zeros({2}));
  static graph::Generator rng(3);
  if (x > 1) {
    static int large = 10;
    total += ++large;
  }
  return total.value() + ++calls + floor(uniform(rng, {}) * 8);
}

[[graph::function]] Tensor since_first(const Tensor& x) {
  static const Tensor first = x;
  static int base = x.item<int>() * 2;
  return x - first + base++;
}

template <class T>
[[graph::function]] T per_type(T step) {
  static T total{};
  return total += step;
}

int main() {
  Scale scales[3];
  try {
    scales[0].apply(-1.0);
  } catch (const graph::Error&) {
    print("failed", scales[0].first == nullptr, scales[0].steps.has_value());
  }
  for (int round = 1; round < 3; ++round) {
    for (int i = 0; i < 3; ++i) print(scales[i].apply(2.0 * round + i));
  }
  Lazy a, b;
  print(a(3));
  print(b(5));
  print(a(1));
  print(b(1));

  for (int x : {1, 2, 3}) print(counted(x));
  for (int x : {5, 7, 4}) print(since_first(x));
  // Both ways to run share the statics.
  graph::run_eagerly(true);
  print(counted(2));
  print(since_first(9));
  graph::run_eagerly(std::getenv("GRAPH_EAGER") != nullptr);
  for (int i = 0; i < 2; ++i) {
    print(per_type(2));
    print(per_type(0.25));
  }
}
