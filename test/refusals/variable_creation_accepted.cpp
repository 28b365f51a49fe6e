// Variables that only the first call makes, and the state that any function may write.
// None of it is refused under that id, though the rules have no form for the lines that are marked.
#include <graph/graph.hpp>
#include <memory>
#include <optional>
#include <vector>
using graph::Tensor, graph::Variable;

Variable steps(0);
graph::Generator noise(1);

struct Layer {
  virtual ~Layer() = default;
  virtual Tensor forward(const Tensor& x) = 0;
};
struct Dense : Layer {
  explicit Dense(const Tensor& x) : weights(normal(noise, x.shape())) { bias.emplace(0); }
  Tensor forward(const Tensor& x) override { return x * weights + *bias; }
  Variable weights;
  std::optional<Variable> bias;
};
struct Lazy : Layer {
  std::unique_ptr<Variable> scale;
  Tensor forward(const Tensor& x) override {
    if (scale == nullptr) scale = std::make_unique<Variable>(ones_like(x));
    return x * *scale;
  }
};

Tensor counted() {
  static const Variable count(0), other(1);
  static const auto boxed = std::make_shared<Variable>(0);
  static std::optional<Variable> late;
  if (!late) late.emplace(0);
  steps += 1;
  count.assign(other + *boxed + *late);
  return count;
}
Variable& slot(std::optional<Variable>& holder, const Tensor& like) {
  if (holder) return *holder;
  holder.emplace(zeros_like(like));
  return *holder;
}
Tensor doubled(Variable copy) { return copy *= 2; }
[[graph::function]] void elsewhere(Variable& variable, graph::Generator& generator);

struct Model {
  std::optional<Variable> a, b, c, d, e, f, g, h, mean, variance;
  std::shared_ptr<Variable> shared;
  std::unique_ptr<Variable> unique;
  std::unique_ptr<Layer> head;
  std::shared_ptr<Lazy> neck;
  std::optional<Dense> tail;
  std::vector<std::unique_ptr<Layer>> layers;
  Lazy block;
  graph::Generator generator{2};

  void build(const Tensor& x) {
    mean = Variable(zeros_like(x));
    variance.emplace(ones_like(x));
  }
  void build_once(const Tensor& x) {
    if (!shared) shared = std::make_shared<Variable>(x);
  }
  Tensor dropout(const Tensor& x) { return x * (uniform(generator, x.shape()) > 0.5) + normal(noise, x.shape()); }

  [[graph::function]] Tensor each_guard(const Tensor& x, bool training) {
    if (!a.has_value()) a = Variable(x);
    if (b == std::nullopt && training) b = std::make_optional<Variable>(x);
    if (!c || !d) {
      const Variable made(x);
      c = made;
      d.emplace(x);
    }
    if (e != std::nullopt) {
      *e += x;
    } else {
      e.emplace(x);
    }
    if (nullptr == unique.get()) unique.reset(new Variable(x));
    if (!mean) build(x);
    build_once(x);
    if (!head) head = std::make_unique<Dense>(x);  // refused: graph-unsupported
    if (!tail) {
      tail.emplace(x);
      neck = std::make_shared<Lazy>();  // refused: graph-unsupported
    }
    neck->forward(x);
    const auto make = [&] { h.emplace(x); };
    if (!h) make();
    static const Variable computed = [&] { return Variable(x); }();
    return slot(f, x) + (g ? *g : g.emplace(x)) + counted() + computed;
  }

  [[graph::function]] Tensor built_before_the_loop(Tensor x) {
    for (const auto& layer : layers) x = layer->forward(x);
    x = block.forward(x);
    while (x > 0) x = dropout(block.forward(x));
    return x;
  }

  [[graph::function]] Tensor copies_and_draws(Tensor x, Variable& given) {
    graph::Generator local(3);
    while (x > 0) {
      const Variable copy = steps;
      const std::vector<Variable> both{copy, *a};
      for (const Variable& each : both) each -= uniform(local, {}) + doubled(each);
    }
    elsewhere(given, generator);
    return dropout(x);
  }
};
