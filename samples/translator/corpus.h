// Sentences, and the numbers that stand for their words.
#pragma once

#include <graph/graph.hpp>
#include <map>
#include <string>
#include <vector>

// The words that every vocabulary starts with. A sentence ends in `kEnd`, and is then filled up with `kPadding`.
constexpr int kPadding = 0, kEnd = 1, kUnknown = 2;
constexpr int kLongestSentence = 40;

struct Pair {
  std::string source, target;
};

// From lines of a sentence, a tab and its translation. Further columns are ignored, and so are pairs that are too long.
std::vector<Pair> read_pairs(const std::string& path);
// The numbers below 1000 in English and in German, which says the ones before the tens.
std::vector<Pair> number_pairs();

class Vocabulary {
 public:
  // The commonest words of the sentences.
  explicit Vocabulary(const std::vector<std::string>& sentences);
  // From `text()`.
  explicit Vocabulary(const graph::Tensor& text);

  graph::Tensor text() const;
  std::int64_t size() const { return std::ssize(words_); }
  // [time, sentences].
  graph::Tensor encode(const std::vector<std::string>& sentences) const;
  std::string decode(const graph::Tensor& numbers) const;

 private:
  void add(const std::string& word);

  std::vector<std::string> words_;
  std::map<std::string, int> numbers_;
};
