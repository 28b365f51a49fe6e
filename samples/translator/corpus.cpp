#include "corpus.h"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace {

constexpr std::size_t kMostWords = 8000;

// ASCII letters become lower case, and each mark but an apostrophe or a hyphen is a word of its own.
std::vector<std::string> words_of(const std::string& sentence) {
  std::string spaced;
  for (const unsigned char c : sentence) {
    const bool is_mark = std::ispunct(c) != 0 && c != '\'' && c != '-';
    spaced +=
        is_mark ? std::string{' ', static_cast<char>(c), ' '} : std::string(1, static_cast<char>(std::tolower(c)));
  }
  std::istringstream stream(spaced);
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

struct Language {
  std::vector<std::string> small, tens;
  std::string hundred;
  bool has_ones_first;
};

std::string spelt(int number, const Language& language) {
  if (number >= 100) {
    const std::string front = language.small[number / 100] + ' ' + language.hundred;
    return number % 100 == 0 ? front : front + ' ' + spelt(number % 100, language);
  }
  if (number < 20) return language.small[number];
  const std::string &tens = language.tens[number / 10 - 2], &ones = language.small[number % 10];
  if (number % 10 == 0) return tens;
  return language.has_ones_first ? ones + " und " + tens : tens + ' ' + ones;
}

}  // namespace

std::vector<Pair> read_pairs(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<Pair> pairs;
  int number = 0, skipped = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (words_of(line).empty()) continue;
    Pair pair;
    std::istringstream columns(line);
    std::getline(std::getline(columns, pair.source, '\t'), pair.target, '\t');
    const auto [fewest, most] = std::minmax({words_of(pair.source).size(), words_of(pair.target).size()});
    if (fewest == 0)
      throw std::runtime_error(path + ':' + std::to_string(number) + ": needs two sentences with a tab between them");
    if (most > kLongestSentence) {
      ++skipped;
    } else {
      pairs.push_back(pair);
    }
  }
  if (skipped > 0) std::cerr << "skipped " << skipped << " pairs of over " << kLongestSentence << " words\n";
  if (pairs.empty()) throw std::runtime_error(path + " has no pair of sentences");
  return pairs;
}

std::vector<Pair> number_pairs() {
  const Language english{
      words_of("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
               "fifteen sixteen seventeen eighteen nineteen"),
      words_of("twenty thirty forty fifty sixty seventy eighty ninety"), "hundred", false};
  const Language german{words_of("null ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn "
                                 "fünfzehn sechzehn siebzehn achtzehn neunzehn"),
                        words_of("zwanzig dreißig vierzig fünfzig sechzig siebzig achtzig neunzig"), "hundert", true};
  std::vector<Pair> pairs;
  for (int number = 0; number < 1000; ++number)
    pairs.push_back({spelt(number, english), spelt(number, german) + (number % 100 == 1 ? "s" : "")});
  return pairs;
}

Vocabulary::Vocabulary(const std::vector<std::string>& sentences) {
  std::map<std::string, int> counts;
  for (const std::string& sentence : sentences) {
    for (const std::string& word : words_of(sentence)) ++counts[word];
  }
  std::vector<std::pair<int, std::string>> ranking;
  for (const auto& [word, count] : counts) ranking.emplace_back(-count, word);
  std::ranges::sort(ranking);
  ranking.resize(std::min(ranking.size(), kMostWords));
  for (const char* word : {"<padding>", "<end>", "<unknown>"}) add(word);
  for (const auto& [order, word] : ranking) add(word);
}

Vocabulary::Vocabulary(const graph::Tensor& text) {
  const std::vector<unsigned char> bytes = text.to_vector<unsigned char>();
  std::istringstream stream(std::string(bytes.begin(), bytes.end()));
  for (std::string word; stream >> word;) add(word);
}

void Vocabulary::add(const std::string& word) {
  numbers_[word] = static_cast<int>(words_.size());
  words_.push_back(word);
}

graph::Tensor Vocabulary::text() const {
  std::string all;
  for (const std::string& word : words_) all += word + ' ';
  return graph::tensor(std::vector<unsigned char>(all.begin(), all.end()));
}

graph::Tensor Vocabulary::encode(const std::vector<std::string>& sentences) const {
  std::vector<int> table;
  for (std::size_t column = 0; column < sentences.size(); ++column) {
    const std::vector<std::string> words = words_of(sentences[column]);
    table.resize(std::max(table.size(), (words.size() + 1) * sentences.size()), kPadding);
    for (std::size_t t = 0; t < words.size(); ++t)
      table[t * sentences.size() + column] = numbers_.contains(words[t]) ? numbers_.at(words[t]) : kUnknown;
    table[words.size() * sentences.size() + column] = kEnd;
  }
  return graph::tensor(table, {-1, sentences.size()});
}

std::string Vocabulary::decode(const graph::Tensor& numbers) const {
  std::string sentence;
  for (const int number : numbers.to_vector<int>()) {
    if (number != kEnd) sentence += (sentence.empty() ? "" : " ") + words_.at(number);
  }
  return sentence;
}
