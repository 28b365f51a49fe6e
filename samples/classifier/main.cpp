// Trains a network with one hidden layer: mini-batches, Adam and early stopping, all in one graph.
//
//   classifier                            on three generated spirals
//   classifier FEATURES.npy LABELS.npy    on a row of numbers and a class from 0 up for each example
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <graph/graph.hpp>
#include <iostream>
#include <stdexcept>
#include <string>
#include <tuple>

using graph::Tensor;
using In = const Tensor&;

constexpr int kHidden = 32, kMaxEpochs = 1000, kPatience = 20, kMaxClasses = 10'000;
constexpr std::int64_t kBatch = 32;

struct Layer {
  Tensor matrix, bias;

  Tensor operator()(const Tensor& x) const { return matmul(x, matrix) + bias; }
};

struct Weights {
  Layer hidden, output;
};

struct Examples {
  Tensor features, labels;
};

Tensor scores(const Weights& w, const Tensor& features) { return w.output(tanh(w.hidden(features))); }

Tensor cross_entropy(const Weights& w, const Examples& examples) {
  return -mean(take_along_axis(log_softmax(scores(w, examples.features)), expand_dims(examples.labels, 1), 1));
}

Examples picked(const Examples& examples, const Tensor& rows) {
  return {take(examples.features, rows), take(examples.labels, rows)};
}

class Adam {
 public:
  explicit Adam(const Weights& weights)
      : mean_(graph::map_tensors([](const Tensor& each) { return zeros_like(each); }, weights)), square_(mean_) {}

  void update(Weights& weights, const Weights& slopes) {
    ++steps_;
    const double rate = 0.01 * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
    mean_ = graph::map_tensors([](In old, In slope) { return old + 0.1 * (slope - old); }, mean_, slopes);
    square_ = graph::map_tensors([](In old, In slope) { return old + 0.001 * (square(slope) - old); }, square_, slopes);
    const auto descend = [&](In value, In mean, In square) { return value - rate * mean / (sqrt(square) + 1e-8); };
    weights = graph::map_tensors(descend, weights, mean_, square_);
  }

 private:
  Weights mean_, square_;
  int steps_ = 0;
};

// Returns the weights that did best on the held-out examples, and the loss there after each epoch.
[[graph::function]] std::tuple<Weights, Tensor> train(Weights weights, const Examples& seen, const Examples& held_out,
                                                      graph::Generator& random) {
  const std::int64_t count = seen.labels.size(), batch = std::min(kBatch, count);
  Adam adam(weights);
  Weights best = weights;
  Tensor least = cross_entropy(weights, held_out);
  graph::TensorList losses;
  for (int waited = 0; waited < kPatience && losses.size() < kMaxEpochs;) {
    const Tensor order = argsort(uniform(random, {count}));
    for (std::int64_t first = 0; first + batch <= count; first += batch) {
      const Examples some = picked(seen, narrow(order, 0, first, batch));
      adam.update(weights, graph::grad([&](const Weights& w) { return cross_entropy(w, some); }, weights));
    }
    losses.push_back(cross_entropy(weights, held_out));
    ++waited;
    if (losses.back() < least - 1e-4) {
      least = losses.back();
      best = weights;
      waited = 0;
    }
  }
  return {best, stack(losses)};
}

Examples spirals(graph::Generator& random) {
  constexpr int kCount = 900;
  const Tensor labels = graph::arange(kCount) % 3, radius = uniform(random, {kCount}) + 0.1;
  const Tensor angle = 2.094 * astype(labels, graph::f32) + 4 * radius + 0.2 * normal(random, {kCount});
  return {graph::stack({radius * cos(angle), radius * sin(angle)}, 1), labels};
}

void require(bool holds, const std::string& path, const std::string& problem) {
  if (!holds) throw std::runtime_error(path + ' ' + problem);
}

Examples load(const std::string& features_path, const std::string& labels_path) {
  Tensor features = astype(graph::load_npy(features_path), graph::f32);
  const Tensor labels = reshape(astype(graph::load_npy(labels_path), graph::f64), {-1});
  require(features.ndim() > 0 && features.shape(0) >= 5 && features.size() > 0, features_path,
          "must have at least 5 rows of numbers");
  features = reshape(features, {features.shape(0), -1});
  require(static_cast<bool>(all(isfinite(features))), features_path, "holds NaN or infinity");
  require(labels.size() == features.shape(0), labels_path,
          "must have one label for each of the " + std::to_string(features.shape(0)) + " rows");
  require(static_cast<bool>(all((labels == floor(labels)) & (labels >= 0) & (labels < kMaxClasses))), labels_path,
          "must hold whole numbers from 0 to " + std::to_string(kMaxClasses - 1));
  return {features, astype(labels, graph::i32)};
}

int main(int argc, char** argv) try {
  if (argc != 1 && argc != 3) {
    std::cerr << "usage: classifier [FEATURES.npy LABELS.npy]\n";
    return 2;
  }
  graph::Generator random(1);
  Examples all = argc == 3 ? load(argv[1], argv[2]) : spirals(random);
  const Tensor centred = all.features - mean(all.features, 0);
  all.features = centred / maximum(sqrt(mean(square(centred), 0)), 1e-12);

  const std::int64_t count = all.labels.size(), inputs = all.features.shape(1);
  const int classes = max(all.labels).item<int>() + 1;
  const Tensor order = argsort(uniform(random, {count}));
  const Examples held_out = picked(all, slice(order, 0, 0, count / 5));
  const Weights first{{normal(random, {inputs, kHidden}) / std::sqrt(inputs), graph::zeros({kHidden})},
                      {normal(random, {kHidden, classes}) / std::sqrt(kHidden), graph::zeros({classes})}};

  const auto [weights, losses] = train(first, picked(all, slice(order, 0, count / 5, count)), held_out, random);
  graph::print("epochs:", losses.size());
  graph::print("first loss:", losses[0]);
  graph::print("least loss:", min(losses));
  graph::print("accuracy:", mean(argmax(scores(weights, held_out.features), 1) == held_out.labels));
} catch (const std::runtime_error& error) {
  std::cerr << "classifier: " << error.what() << '\n';
  return 1;
}
