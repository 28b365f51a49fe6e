#pragma once

#include <functional>

#include "model.h"

struct Sampling {
  /// At 0, the likeliest token is taken.
  double temperature = 0;
  /// Only the likeliest tokens are drawn from, until their probabilities add up to this.
  double top_p = 0.9;
  int seed = 0, most_tokens = 100;
};

/// Hands `emit` each token that follows the prompt, up to and with an end token.
[[graph::function]] void generate(const Model& model, const graph::Tensor& prompt, const Sampling& sampling,
                                  const std::function<void(int)>& emit);
