#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

/// GPT-2's byte-pair encoding.
class Tokenizer {
 public:
  /// Reads `tokenizer.json`, or else `vocab.json` and `merges.txt`.
  explicit Tokenizer(const std::string& folder);

  std::vector<int> encode(std::string_view text) const;
  std::string decode(const std::vector<int>& tokens) const;

 private:
  void add_merge(std::string_view left, std::string_view right);
  void encode_word(std::string_view word, std::vector<int>& tokens) const;

  std::unordered_map<std::string, int> ids_;
  std::unordered_map<int, std::string> pieces_;
  std::map<std::pair<std::string, std::string>, std::size_t> merge_ranks_;
};
