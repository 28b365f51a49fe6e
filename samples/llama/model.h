#pragma once

#include <graph/graph.hpp>
#include <string>
#include <vector>

/// A matrix with a row for each output. It stays in the file's dtype, or is `i8` with a scale for each row.
struct Linear {
  graph::Tensor weight, scale;
};

struct Layer {
  graph::Tensor before_attention, before_mlp;
  Linear query, key, value, attention_out, gate, up, down;
};

struct Model {
  Linear embedding, unembedding;
  std::vector<Layer> layers;
  graph::Tensor last_norm;
  /// How far each pair of a head's features turns from one position to the next.
  graph::Tensor turns;
  graph::Tensor end_tokens;
  int key_heads = 0, most_positions = 0;
  double epsilon = 0;
};

/// Reads `config.json`, and `model.safetensors` or the shards of `model.safetensors.index.json`.
Model load_model(const std::string& folder, bool quantises);
