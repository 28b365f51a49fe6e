// A model and its training loop, as people write them. Only a variant and the sorting of classes are refused.
#include <algorithm>
#include <cmath>
#include <functional>
#include <graph/graph.hpp>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>
using graph::Tensor, graph::Variable;

struct Layer : std::enable_shared_from_this<Layer> {
  virtual ~Layer() = default;
  virtual Tensor forward(const Tensor& x) const = 0;
  virtual void collect(const std::string& /*prefix*/, std::map<std::string, Tensor*>& /*into*/) {}
  virtual int width() const { return 1; }
};
struct Dense final : Layer {
  Tensor forward(const Tensor& x) const override { return relu(matmul(x, weights) + bias); }
  void collect(const std::string& prefix, std::map<std::string, Tensor*>& into) override {
    into[prefix + ".weights"] = &weights;
    into.emplace(prefix + ".bias", &bias);
  }
  int width() const override { return static_cast<int>(bias.size()); }
  Tensor weights, bias;
};
struct Gated : Layer {
  Tensor forward(const Tensor& x) const override {
    if (norm(x) < threshold) return x;
    return x + inner->forward(x);
  }
  std::unique_ptr<Layer> inner;
  double threshold = 0;
};
struct Sequential : Layer {
  Tensor forward(const Tensor& x) const override {
    return std::accumulate(layers.begin(), layers.end(), x,
                           [](Tensor y, const auto& layer) { return layer->forward(y); });
  }
  void collect(const std::string& prefix, std::map<std::string, Tensor*>& into) override {
    for (std::size_t i = 0; i < layers.size(); ++i) layers[i]->collect(prefix + std::to_string(i), into);
  }
  std::vector<std::shared_ptr<Layer>> layers;
};

template <class T>
class Restore {
 public:
  Restore(T& target, T value) : target_(target), before_(std::exchange(target, value)) {}
  ~Restore() { target_ = before_; }

 private:
  T& target_;
  T before_;
};

struct Constant {
  double rate;
};
struct Cosine {
  double peak, period;
};
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

class Momentum {
 public:
  void step(const std::map<std::string, Tensor*>& parameters, double rate) {
    for (const auto& [name, parameter] : parameters) {
      const auto found = velocity_.find(name);
      if (found == velocity_.end()) throw std::out_of_range("no velocity for " + name);
      found->second = 0.9 * found->second + *parameter;
      if (all(isfinite(found->second))) *parameter -= rate * velocity_.at(name);
    }
    ++steps_;
  }
  int steps() const { return steps_; }

 private:
  std::unordered_map<std::string, Tensor> velocity_;
  int steps_ = 0;
};

class Trainer {
 public:
  [[graph::function]] Tensor epoch(const Tensor& batches, int patience) {
    const Restore<bool> mode(training_, true);
    std::map<std::string, Tensor*> parameters;
    model_.collect("model", parameters);
    std::optional<Tensor> best;
    int worse = 0;
    for (const Tensor& batch : batches) {
      const Tensor loss = evaluate(batch);
      optimiser_->step(parameters, rate());
      if (!best || loss < *best) {
        best = loss;
        worse = 0;
      } else if (++worse == patience) {
        break;
      }
    }
    return best.value_or(0);
  }

  [[graph::function]] Tensor widest(Tensor x) {
    std::vector<std::shared_ptr<Layer>> order;
    order.assign(model_.layers.begin(), model_.layers.end());                    // refused: graph-unsupported
    std::ranges::stable_sort(order, std::greater<>(), &Layer::width);            // refused: graph-unsupported
    order.erase(std::remove(order.begin(), order.end(), nullptr), order.end());  // refused: graph-unsupported
    for (auto layer = order.begin(); layer != order.end() && norm(x) > 1; ++layer) x = (*layer)->forward(x);
    if (const auto dense = std::dynamic_pointer_cast<Dense>(order.front()))  // refused: graph-unsupported
      x += dense->bias;
    return reshape(x, {-1, order.back()->shared_from_this()->width()});  // refused: graph-unsupported
  }

 private:
  double rate() {
    if (const auto* constant = std::get_if<Constant>(&schedule_)) return constant->rate;
    return std::visit(
        Overloaded{[](Constant& each) { return each.rate; },
                   [this](Cosine& each) { return each.peak * std::cos(optimiser_->steps() / each.period); }},
        schedule_);
  }
  Tensor evaluate(const Tensor& batch) {
    const Tensor kept = training_ ? batch * (uniform(generator_, batch.shape()) > 0.1) : batch;
    seen_ += batch.shape(0);
    return mean(square(model_.forward(kept))) * weights_["loss"];
  }

  Sequential model_;
  std::unique_ptr<Momentum> optimiser_;
  std::variant<Constant, Cosine> schedule_;
  std::map<std::string, double> weights_;
  graph::Generator generator_;
  Variable seen_{0};
  bool training_ = false;
};
