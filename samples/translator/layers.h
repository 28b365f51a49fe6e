// Layers are plain structs, with no annotation. They run eagerly when called eagerly, and become part of the graph of a
// graph function that calls them. A struct of them is a tree of tensors, so one gradient covers all.
#pragma once

#include <cmath>
#include <cstdint>
#include <graph/graph.hpp>
#include <vector>

struct Embedding {
  static Embedding random(graph::Generator& rng, std::int64_t words, int width) {
    return {0.5 * normal(rng, {words, width})};
  }

  graph::Tensor operator()(const graph::Tensor& words) const { return take(table, words); }

  graph::Tensor table;
};

struct Dense {
  static Dense random(graph::Generator& rng, int inputs, std::int64_t outputs) {
    return {normal(rng, {inputs, outputs}) / std::sqrt(inputs), graph::zeros({outputs})};
  }

  graph::Tensor operator()(const graph::Tensor& x) const { return matmul(x, matrix) + bias; }

  graph::Tensor matrix, bias;
};

// A gated recurrent unit.
struct Gru {
  static Gru random(graph::Generator& rng, int width) {
    return {Dense::random(rng, width, 3 * width), Dense::random(rng, width, 3 * width)};
  }

  // The next state, of [batch, width].
  graph::Tensor operator()(const graph::Tensor& x, const graph::Tensor& state) const {
    const std::vector<graph::Tensor> a = split(from_input(x), 3, 1), b = split(from_state(state), 3, 1);
    const graph::Tensor kept = sigmoid(a[0] + b[0]), fresh = tanh(a[2] + sigmoid(a[1] + b[1]) * b[2]);
    return kept * state + (1 - kept) * fresh;
  }

  // The states after each of the inputs, of [time, batch, width]. Where `is_word` is false, the state stays.
  graph::Tensor over(const graph::Tensor& inputs, const graph::Tensor& is_word, graph::Tensor state) const {
    graph::TensorList states;
    for (std::int64_t t = 0; t < inputs.shape(0); ++t) {
      state = where(expand_dims(is_word[t], 1), (*this)(inputs[t], state), state);
      states.push_back(state);
    }
    return stack(states);
  }

  Dense from_input, from_state;
};

// Mixes each state of the decoder with those states of the encoder that it matches.
struct Attention {
  static Attention random(graph::Generator& rng, int width) {
    return {Dense::random(rng, width, width), Dense::random(rng, 2 * width, width)};
  }

  graph::Tensor operator()(const graph::Tensor& states, const graph::Tensor& memory,
                           const graph::Tensor& is_word) const {
    const graph::Tensor scores = einsum("tbd,sbd->tsb", query(states), memory) / std::sqrt(memory.shape(2));
    const graph::Tensor context = einsum("tsb,sbd->tbd", softmax(where(is_word, scores, -INFINITY), 1), memory);
    return tanh(mix(graph::concat({states, context}, 2)));
  }

  Dense query, mix;
};
