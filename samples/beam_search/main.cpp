// Finds the likeliest sentence of a small language model by beam search. Only the run knows how long it is.
//
//   beam_search [WIDTH]    how many sentences to keep at each step, from 1 (greedy) to 64; the default is 4
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <graph/graph.hpp>
#include <iostream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

using graph::Tensor;

constexpr int kStop = 0, kMaxLength = 50;
constexpr float kNever = -std::numeric_limits<float>::infinity();

struct Sentence {
  Tensor words, log_probability;
};

// `follows[a][b]` is the log probability of word b after word a. Sentences start and end with `kStop`.
[[graph::function]] Sentence search(const Tensor& follows, int width) {
  const std::int64_t vocabulary = follows.shape(0);
  Tensor last = graph::full({width}, kStop, graph::i64);
  Tensor totals = where(graph::arange(width) == 0, 0, graph::full({width}, kNever));
  // For each step, each beam's word, and the beam of the step before that it continues.
  graph::TensorList words, parents;
  Tensor best = graph::full({}, kNever), best_beam = graph::zeros({}, graph::i64);
  std::int64_t best_length = 0;
  // Totals only fall, so no beam can overtake a finished sentence that leads them all.
  while (max(totals) > best && words.size() < kMaxLength) {
    Tensor candidates = expand_dims(totals, 1) + take(follows, last);
    if (const Tensor ended = candidates.at(1, kStop); max(ended) > best) {
      best = max(ended);
      best_beam = argmax(ended);
      best_length = words.size();
    }
    candidates.at(1, kStop) = kNever;
    const auto [kept, places] = top_k(reshape(candidates, {-1}), width);
    totals = kept;
    last = places % vocabulary;
    words.push_back(last);
    parents.push_back(places / vocabulary);
  }
  graph::check(best_length > 0, "no sentence ends within the limit");

  graph::TensorList backwards;
  for (std::int64_t step = best_length - 1; step >= 0; --step) {
    backwards.push_back(words[step][best_beam]);
    best_beam = parents[step][best_beam];
  }
  return {flip(stack(backwards)), best};
}

// The likeliest first word leads into a maze of choices, which is what greedy decoding cannot see.
const char* const kCorpus =
    "the cat sleeps . the dog barks . the fox runs . the owl hoots . "
    "graphs run fast . graphs run fast . graphs run fast . ";

int main(int argc, char** argv) {
  char* rest = nullptr;
  const long width = argc > 1 ? std::strtol(argv[1], &rest, 10) : 4;
  if (argc > 2 || (argc == 2 && *rest != '\0') || width < 1 || width > 64) {
    std::cerr << "usage: beam_search [WIDTH], a whole number from 1 to 64\n";
    return 2;
  }
  std::vector<std::string> names{"."};
  std::vector<std::int64_t> text{kStop};
  std::istringstream corpus(kCorpus);
  for (std::string word; corpus >> word;) {
    text.push_back(std::ranges::find(names, word) - names.begin());
    if (text.back() == std::ssize(names)) names.push_back(word);
  }
  Tensor counts = graph::zeros({names.size(), names.size()});
  for (std::size_t i = 1; i < text.size(); ++i) ++counts[text[i - 1]][text[i]];

  const Sentence found = search(log(counts / sum(counts, 1, true)), static_cast<int>(width));
  for (const Tensor& word : found.words) std::cout << names[word.item<std::size_t>()] << ' ';
  graph::print(".\nprobability:", exp(found.log_probability));
}
