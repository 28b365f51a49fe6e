#pragma once

#include <graph/graph.hpp>
#include <string>
#include <vector>

/// A dense layer, or the scale and shift of a layer norm.
struct Affine {
  graph::Tensor weight, bias;
};

struct Block {
  Affine before_attention, attention_in, attention_out, before_mlp, mlp_in, mlp_out;
};

struct Model {
  graph::Tensor token_embedding, position_embedding;
  std::vector<Block> blocks;
  Affine last_norm;
  int heads = 0, end_token = 0;
  double epsilon = 0;
};

/// Reads `config.json` and `model.safetensors`.
Model load_model(const std::string& folder);
