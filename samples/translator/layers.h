// Layers are plain C++, with no annotation. They run eagerly when called eagerly, and become part of the graph of a
// graph function that calls them. Each knows only where its weights are in a list, so that one gradient covers all.
#pragma once

#include <cmath>
#include <cstdint>
#include <graph/graph.hpp>
#include <vector>

using Weights = std::vector<graph::Tensor>;

// Makes the first weights.
struct Initialiser {
  std::size_t add(const graph::Shape& shape, double deviation) {
    weights.push_back(deviation * normal(random, shape));
    return weights.size() - 1;
  }

  Weights weights;
  graph::Generator random{1};
};

class Embedding {
 public:
  Embedding(Initialiser& all, std::int64_t words, int width) : table_(all.add({words, width}, 0.5)) {}

  graph::Tensor operator()(const Weights& w, const graph::Tensor& words) const { return take(w[table_], words); }

 private:
  std::size_t table_;
};

class Dense {
 public:
  Dense(Initialiser& all, int inputs, std::int64_t outputs)
      : matrix_(all.add({inputs, outputs}, 1 / std::sqrt(inputs))), bias_(all.add({outputs}, 0)) {}

  graph::Tensor operator()(const Weights& w, const graph::Tensor& x) const { return matmul(x, w[matrix_]) + w[bias_]; }

 private:
  std::size_t matrix_, bias_;
};

// A gated recurrent unit.
class Gru {
 public:
  Gru(Initialiser& all, int width) : from_input_(all, width, 3 * width), from_state_(all, width, 3 * width) {}

  // The next state, of [batch, width].
  graph::Tensor operator()(const Weights& w, const graph::Tensor& x, const graph::Tensor& state) const {
    const std::vector<graph::Tensor> a = split(from_input_(w, x), 3, 1), b = split(from_state_(w, state), 3, 1);
    const graph::Tensor kept = sigmoid(a[0] + b[0]), fresh = tanh(a[2] + sigmoid(a[1] + b[1]) * b[2]);
    return kept * state + (1 - kept) * fresh;
  }

  // The states after each of the inputs, of [time, batch, width]. Where `is_word` is false, the state stays.
  graph::Tensor over(const Weights& w, const graph::Tensor& inputs, const graph::Tensor& is_word,
                     graph::Tensor state) const {
    graph::TensorList states;
    for (std::int64_t t = 0; t < inputs.shape(0); ++t) {
      state = where(expand_dims(is_word[t], 1), (*this)(w, inputs[t], state), state);
      states.push_back(state);
    }
    return stack(states);
  }

 private:
  Dense from_input_, from_state_;
};

// Mixes each state of the decoder with those states of the encoder that it matches.
class Attention {
 public:
  Attention(Initialiser& all, int width)
      : query_(all, width, width), mix_(all, 2 * width, width), scale_(1 / std::sqrt(width)) {}

  graph::Tensor operator()(const Weights& w, const graph::Tensor& states, const graph::Tensor& memory,
                           const graph::Tensor& is_word) const {
    const graph::Tensor scores = scale_ * einsum("tbd,sbd->tsb", query_(w, states), memory);
    const graph::Tensor context = einsum("tsb,sbd->tbd", softmax(where(is_word, scores, -INFINITY), 1), memory);
    return tanh(mix_(w, graph::concat({states, context}, 2)));
  }

 private:
  Dense query_, mix_;
  double scale_;
};
