// The model, its key-value cache and the test for the end are one graph.
#include "generate.h"

#include <cmath>

using graph::Tensor;

namespace {

/// Both are [head, position, feature].
struct Cache {
  Tensor keys, values;
};

Tensor dense(const Affine& layer, const Tensor& x) { return matmul(x, layer.weight) + layer.bias; }

Tensor layer_norm(const Affine& layer, const Tensor& x, double epsilon) {
  const Tensor centred = x - mean(x, -1, true);
  return centred * rsqrt(mean(square(centred), -1, true) + epsilon) * layer.weight + layer.bias;
}

Tensor gelu(const Tensor& x) { return x / 2 * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x))); }

/// The rows of `x` are at the positions from `start` on. Each attends to itself and to all before it.
Tensor attend(const Block& block, Cache& cache, const Tensor& x, const Tensor& start) {
  const auto rows = x.shape(0), heads = cache.keys.shape(0), features = cache.keys.shape(2);
  const Tensor parts = transpose(reshape(dense(block.attention_in, x), {rows, 3, heads, features}), {1, 2, 0, 3});
  cache.keys.at(1, start, rows) = parts[1];
  cache.values.at(1, start, rows) = parts[2];
  const Tensor scores = matmul(parts[0], transpose(cache.keys, {0, 2, 1})) / std::sqrt(features);
  const Tensor visible = graph::arange(cache.keys.shape(1)) <= expand_dims(start + graph::arange(rows), 1);
  const Tensor mixed = matmul(softmax(where(visible, scores, -1e30)), cache.values);
  return dense(block.attention_out, reshape(transpose(mixed, {1, 0, 2}), {rows, -1}));
}

Tensor next_token(const Model& model, std::vector<Cache>& caches, const Tensor& tokens, const Tensor& start) {
  Tensor x = take(model.token_embedding, tokens) + narrow(model.position_embedding, 0, start, tokens.shape(0));
  for (std::size_t i = 0; i < model.blocks.size(); ++i) {
    const Block& block = model.blocks[i];
    x += attend(block, caches[i], layer_norm(block.before_attention, x, model.epsilon), start);
    x += dense(block.mlp_out, gelu(dense(block.mlp_in, layer_norm(block.before_mlp, x, model.epsilon))));
  }
  return argmax(matmul(model.token_embedding, layer_norm(model.last_norm, x[-1], model.epsilon)));
}

}  // namespace

[[graph::function]] Tensor generate(const Model& model, const Tensor& prompt, int limit) {
  const Tensor empty = graph::zeros({model.heads, prompt.size() + limit, model.token_embedding.shape(1) / model.heads});
  std::vector<Cache> caches(model.blocks.size(), Cache{empty, empty});
  Tensor token = next_token(model, caches, prompt, 0);
  graph::TensorList tokens{token};
  while (token != model.end_token && tokens.size() < limit) {
    token = next_token(model, caches, reshape(token, {1}), prompt.size() + tokens.size() - 1);
    tokens.push_back(token);
  }
  return stack(tokens);
}
