#include "translator.h"

#include <graph/distributed.hpp>
#include <stdexcept>

#include "corpus.h"

using graph::Tensor;
namespace job = graph::distributed;

namespace {

constexpr int kWidth = 96;
constexpr double kRate = 0.003;

// The chosen sentences, without the padding that all of them have.
Tensor batch_of(const Tensor& sentences, const Tensor& chosen) {
  const Tensor batch = take(sentences, chosen, 1);
  return slice(batch, 0, 0, max(sum(batch != kPadding, 0)));
}

Parameters random_weights(std::int64_t source_words, std::int64_t target_words) {
  graph::Generator rng(1);
  return {.source_embedding = Embedding::random(rng, source_words, kWidth),
          .target_embedding = Embedding::random(rng, target_words, kWidth),
          .encoder = Gru::random(rng, kWidth),
          .decoder = Gru::random(rng, kWidth),
          .attention = Attention::random(rng, kWidth),
          .scores = Dense::random(rng, kWidth, target_words)};
}

Tensor encoded(const Parameters& w, const Tensor& source) {
  return w.encoder.over(w.source_embedding(source), source != kPadding, graph::zeros({source.shape(1), kWidth}));
}

// The decoder is given the right words so far. Before the first it is given `kEnd`. The loss is summed over all words.
Tensor loss(const Parameters& w, const Tensor& source, const Tensor& target) {
  const Tensor memory = encoded(w, source), is_word = target != kPadding;
  const Tensor before = graph::concat({graph::full({1, target.shape(1)}, kEnd), slice(target, 0, 0, -1)});
  const Tensor states = w.decoder.over(w.target_embedding(before), is_word, memory[-1]);
  const Tensor logs = log_softmax(w.scores(w.attention(states, memory, source != kPadding)));
  const Tensor of_right_words = squeeze(take_along_axis(logs, expand_dims(target, 2), 2), 2);
  return -sum(where(is_word, of_right_words, 0));
}

// Maps `f(name, tensor)` over the tensors, whose names are the prefix and a number.
template <class Function>
Parameters map_named(const std::string& prefix, const Parameters& tensors, Function f) {
  int number = 0;
  return graph::map_tensors([&](const Tensor& each) { return f(prefix + std::to_string(number++), each); }, tensors);
}

}  // namespace

Translator::Translator(std::int64_t source_words, std::int64_t target_words)
    : weights_(random_weights(source_words, target_words)),
      mean_(graph::map_tensors([](const Tensor& each) { return zeros_like(each); }, weights_)),
      square_(mean_) {}

Tensor Translator::train_step(const Tensor& sources, const Tensor& targets, int batch) {
  // Every process draws the same batch and takes its own share. The sums of their gradients keep their weights equal.
  const Tensor chosen = graph::random::integers(random_, 0, sources.shape(1), {batch});
  const Tensor own = chosen(graph::Slice(job::rank(), graph::none, job::size()));
  const Tensor source = batch_of(sources, own), target = batch_of(targets, own);
  const Tensor words = sum(take(targets, chosen, 1) != kPadding);
  const auto own_loss = [&](const Parameters& w) { return loss(w, source, target) / words; };
  const auto [value, gradient] = job::all_sum(graph::value_and_grad(own_loss, weights_));

  ++steps_;
  const double rate = kRate * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
  const auto next_mean = [](const Tensor& m, const Tensor& g) { return m + 0.1 * (g - m); };
  const auto next_square = [](const Tensor& s, const Tensor& g) { return s + 0.001 * (square(g) - s); };
  const auto descend = [&](const Tensor& w, const Tensor& m, const Tensor& s) {
    return w - rate * m / (sqrt(s) + 1e-8);
  };
  mean_ = graph::map_tensors(next_mean, mean_, gradient);
  square_ = graph::map_tensors(next_square, square_, gradient);
  weights_ = graph::map_tensors(descend, weights_, mean_, square_);
  return value;
}

Tensor Translator::predict(const Tensor& source) const {
  graph::open_size(source, 0);
  const Tensor memory = encoded(weights_, source);
  Tensor state = memory[-1], word = graph::full({1}, kEnd, graph::i64);
  graph::TensorList words;
  do {
    state = weights_.decoder(weights_.target_embedding(word), state);
    word = argmax(weights_.scores(weights_.attention(expand_dims(state, 0), memory, source != kPadding)[0]), 1);
    words.push_back(word[0]);
  } while (word != kEnd && words.size() <= kLongestSentence);
  return stack(words);
}

Checkpoint Translator::state() const {
  Checkpoint all{{"steps", steps_}, {"random", random_.state()}};
  const auto keep = [&](const std::string& name, const Tensor& each) { return all[name] = each; };
  map_named("weights.", weights_, keep);
  map_named("mean.", mean_, keep);
  map_named("square.", square_, keep);
  return all;
}

void Translator::restore(const Checkpoint& saved) {
  for (const auto& [name, own] : state()) {
    if (!saved.contains(name) || saved.at(name).shape() != own.shape() || saved.at(name).dtype() != own.dtype())
      throw std::runtime_error("the checkpoint is of another model: it lacks " + name +
                               ", or has it with another type");
  }
  steps_ = saved.at("steps").item<int>();
  random_ = graph::Generator::from_state(saved.at("random"));
  const auto find = [&](const std::string& name, const Tensor& /*own*/) { return saved.at(name); };
  weights_ = map_named("weights.", weights_, find);
  mean_ = map_named("mean.", mean_, find);
  square_ = map_named("square.", square_, find);
}
