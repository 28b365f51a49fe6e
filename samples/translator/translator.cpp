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

}  // namespace

Translator::Translator(Initialiser all, std::int64_t source_words, std::int64_t target_words)
    : source_embedding_(all, source_words, kWidth),
      target_embedding_(all, target_words, kWidth),
      encoder_(all, kWidth),
      decoder_(all, kWidth),
      attention_(all, kWidth),
      scores_(all, kWidth, target_words),
      weights_(all.weights) {
  for (const Tensor& each : weights_) mean_.push_back(zeros_like(each));
  square_ = mean_;
}

Tensor Translator::encoded(const Weights& w, const Tensor& source) const {
  return encoder_.over(w, source_embedding_(w, source), source != kPadding, graph::zeros({source.shape(1), kWidth}));
}

// The decoder is given the right words so far. Before the first it is given `kEnd`. The loss is summed over all words.
Tensor Translator::loss(const Weights& w, const Tensor& source, const Tensor& target) const {
  const Tensor memory = encoded(w, source), is_word = target != kPadding;
  const Tensor before = graph::concat({graph::full({1, target.shape(1)}, kEnd), slice(target, 0, 0, -1)});
  const Tensor states = decoder_.over(w, target_embedding_(w, before), is_word, memory[-1]);
  const Tensor logs = log_softmax(scores_(w, attention_(w, states, memory, source != kPadding)));
  const Tensor of_right_words = squeeze(take_along_axis(logs, expand_dims(target, 2), 2), 2);
  return -sum(where(is_word, of_right_words, 0));
}

Tensor Translator::train_step(const Tensor& sources, const Tensor& targets, int batch) {
  // Every process draws the same batch and takes its own share. The sums of their gradients keep their weights equal.
  const Tensor chosen = graph::random::integers(random_, 0, sources.shape(1), {batch});
  const Tensor own = chosen(graph::Slice(job::rank(), graph::none, job::size()));
  const Tensor source = batch_of(sources, own), target = batch_of(targets, own);
  const Tensor words = sum(take(targets, chosen, 1) != kPadding);
  const auto [value, gradients] =
      job::all_sum(graph::value_and_grad([&](const Weights& w) { return loss(w, source, target) / words; }, weights_));
  ++steps_;
  const double rate = kRate * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    mean_[i] += 0.1 * (gradients[i] - mean_[i]);
    square_[i] += 0.001 * (square(gradients[i]) - square_[i]);
    weights_[i] -= rate * mean_[i] / (sqrt(square_[i]) + 1e-8);
  }
  return value;
}

Tensor Translator::predict(const Tensor& source) const {
  graph::open_size(source, 0);
  const Tensor memory = encoded(weights_, source);
  Tensor state = memory[-1], word = graph::full({1}, kEnd, graph::i64);
  graph::TensorList words;
  do {
    state = decoder_(weights_, target_embedding_(weights_, word), state);
    word = argmax(scores_(weights_, attention_(weights_, expand_dims(state, 0), memory, source != kPadding)[0]), 1);
    words.push_back(word[0]);
  } while (word != kEnd && words.size() <= kLongestSentence);
  return stack(words);
}

Checkpoint Translator::state() const {
  Checkpoint all{{"steps", steps_}, {"random", random_.state()}};
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const std::string number = std::to_string(i);
    all.insert({{"weights." + number, weights_[i]}, {"mean." + number, mean_[i]}, {"square." + number, square_[i]}});
  }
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
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const std::string number = std::to_string(i);
    weights_[i] = saved.at("weights." + number);
    mean_[i] = saved.at("mean." + number);
    square_[i] = saved.at("square." + number);
  }
}
