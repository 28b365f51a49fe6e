// Greedy decoding: choose the likeliest next token, feed it back, and stop at the end token. The loop, its exit and
// the model are one graph. The model is one attention layer over a few sentences, so it needs no weights file.
//
//   greedy_decoder [PROMPT]    for example "the loop" or "a tensor"
#include <graph/graph.hpp>
#include <iostream>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

using graph::Tensor;

constexpr std::string_view kCorpus =
    "a graph holds the whole loop and its branches. "
    "the loop stops when it meets a full stop. "
    "a tensor is a value, so copies never see later writes. "
    "the first call traces, and later calls run compiled code.";
constexpr int kWindow = 12, kVocabulary = 256, kMaxTokens = 80;

// The probability of each token. Row i of `keys` is a stretch of the corpus, and row i of `values` is what followed.
Tensor predict(const Tensor& keys, const Tensor& values, const Tensor& window) {
  const Tensor recency = graph::linspace(1.0, 6.0, kWindow);
  return matmul(softmax(sum((keys == window) * recency, 1)), values);
}

// Returns a buffer of tokens, and how many of them were decoded.
[[graph::function]] std::tuple<Tensor, int> decode(const Tensor& keys, const Tensor& values, Tensor window, int stop) {
  Tensor tokens = graph::zeros({kMaxTokens}, graph::i32);
  int length = 0;
  while (length < kMaxTokens) {
    const Tensor token = astype(argmax(predict(keys, values, window)), graph::i32);
    tokens[length++] = token;
    if (token == stop) break;
    window = graph::concat({slice(window, 0, 1, kWindow), reshape(token, {1})});
  }
  return {tokens, length};
}

// One token for each byte, after a window's worth of spaces.
Tensor encode(std::string_view text) {
  std::vector<int> tokens(kWindow, ' ');
  for (const char letter : text) tokens.push_back(static_cast<unsigned char>(letter));
  return graph::tensor(tokens);
}

int main(int argc, char** argv) {
  if (argc > 2) {
    std::cerr << "usage: greedy_decoder [PROMPT]; put a prompt of several words in quotes\n";
    return 2;
  }
  std::string text = argc == 2 ? argv[1] : "a graph";

  const Tensor corpus = encode(kCorpus), positions = graph::arange(kCorpus.size());
  const Tensor keys = take(corpus, expand_dims(positions, 1) + graph::arange(kWindow));
  const Tensor values = one_hot(take(corpus, positions + kWindow), kVocabulary);

  const auto [tokens, length] = decode(keys, values, narrow(encode(text), 0, text.size(), kWindow), '.');
  for (const int token : slice(tokens, 0, 0, length).to_vector<int>()) text += static_cast<char>(token);
  std::cout << text << '\n';
}
