// The model, its key-value cache, the sampling and the test for the end are one graph. It computes in f32, and converts
// each weight as it reads it.
#include "generate.h"

#include <cmath>

using graph::Tensor;

namespace {

/// Both are [key head, position, feature].
struct Cache {
  Tensor keys, values;
};

Tensor project(const Linear& linear, const Tensor& x) { return matmul(linear.weight, x) * linear.scale; }

Tensor rms_norm(const Tensor& x, const Tensor& weight, double epsilon) {
  return x * rsqrt(mean(square(x)) + epsilon) * weight;
}

/// Feature `i` of each head and the one half a head further on are a point, which turns with the position.
Tensor rotated(const Tensor& x, const Tensor& angles) {
  const Tensor points = reshape(x, {-1, 2, angles.size()}), first = points.at(1, 0), second = points.at(1, 1);
  return graph::concat({first * cos(angles) - second * sin(angles), second * cos(angles) + first * sin(angles)}, 1);
}

/// Each key head serves a group of query heads.
Tensor attend(const Layer& layer, Cache& cache, const Tensor& x, const Tensor& angles, int position) {
  const auto key_heads = cache.keys.shape(0), features = cache.keys.shape(2);
  cache.keys.at(1, position) = rotated(project(layer.key, x), angles);
  cache.values.at(1, position) = reshape(project(layer.value, x), {key_heads, features});
  const Tensor queries = reshape(rotated(project(layer.query, x), angles), {key_heads, -1, features});
  const Tensor keys = narrow(cache.keys, 1, 0, position + 1), values = narrow(cache.values, 1, 0, position + 1);
  const Tensor scores = matmul(queries, transpose(keys, {0, 2, 1})) / std::sqrt(features);
  return project(layer.attention_out, reshape(matmul(softmax(scores), values), {-1}));
}

Tensor feed_forward(const Layer& layer, const Tensor& x) {
  const Tensor gate = project(layer.gate, x);
  return project(layer.down, gate * sigmoid(gate) * project(layer.up, x));
}

Tensor read_token(const Model& model, std::vector<Cache>& caches, const Tensor& token, int position) {
  const Tensor angles = model.turns * position;
  Tensor x = model.embedding.weight[token] * model.embedding.scale[token];
  for (std::size_t i = 0; i < model.layers.size(); ++i) {
    const Layer& layer = model.layers[i];
    x += attend(layer, caches[i], rms_norm(x, layer.before_attention, model.epsilon), angles, position);
    x += feed_forward(layer, rms_norm(x, layer.before_mlp, model.epsilon));
  }
  return x;
}

Tensor choose(const Tensor& logits, const Sampling& sampling, graph::Generator& generator) {
  if (sampling.temperature == 0) return argmax(logits);
  const Tensor order = argsort(-logits);
  const Tensor so_far = cumsum(softmax(logits[order] / sampling.temperature));
  const Tensor last = minimum(sum(so_far < sampling.top_p), logits.size() - 1);
  return order[sum(so_far < uniform(generator, {}) * so_far[last])];
}

}  // namespace

[[graph::function]] void generate(const Model& model, const Tensor& prompt, const Sampling& sampling,
                                  const std::function<void(int)>& emit) {
  const auto positions = prompt.size() + sampling.most_tokens - 1;
  const Tensor empty = graph::zeros({model.key_heads, positions, 2 * model.turns.size()});
  std::vector<Cache> caches(model.layers.size(), Cache{empty, empty});
  graph::Generator generator(sampling.seed);
  Tensor token = prompt[0];
  for (int position = 0; position < positions; ++position) {
    const Tensor x = read_token(model, caches, token, position);
    if (position + 1 < prompt.size()) {
      token = prompt[position + 1];
      continue;
    }
    const Tensor logits = project(model.unembedding, rms_norm(x, model.last_norm, model.epsilon));
    token = astype(choose(logits, sampling, generator), token.dtype());
    graph::host_call([&emit](const Tensor& chosen) { emit(chosen.item<int>()); }, token);
    if (any(token == model.end_tokens)) break;
  }
}
