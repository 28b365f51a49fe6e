// An encoder and a decoder with attention. Sentences are the columns of [time, batch], as `Vocabulary` encodes them.
#pragma once

#include <map>
#include <string>

#include "layers.h"

using Checkpoint = std::map<std::string, graph::Tensor>;

// The weights. A gradient and each of Adam's moments is such a struct too.
struct Parameters {
  Embedding source_embedding, target_embedding;
  Gru encoder, decoder;
  Attention attention;
  Dense scores;
};

class Translator {
 public:
  Translator(std::int64_t source_words, std::int64_t target_words);

  // One step of Adam on `batch` sentences, drawn at random, which the processes of a job share.
  // Returns their loss for each word.
  [[graph::function]] graph::Tensor train_step(const graph::Tensor& sources, const graph::Tensor& targets, int batch);
  // The likeliest word again and again, up to the end of the sentence. `source` is a batch of one.
  [[graph::function]] graph::Tensor predict(const graph::Tensor& source) const;

  int steps() const { return steps_; }
  // All that training changes, so that it goes on exactly as it would have.
  Checkpoint state() const;
  void restore(const Checkpoint& saved);

 private:
  Parameters weights_, mean_, square_;
  graph::Generator random_{2};
  int steps_ = 0;
};
