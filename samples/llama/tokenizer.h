#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

/// Byte-pair encoding of bytes, as SmolLM and GPT-2 have it.
class Tokenizer {
 public:
  /// Reads `tokenizer.json`.
  explicit Tokenizer(const std::string& folder);

  std::vector<int> encode(std::string_view text) const;
  /// A token's bytes, which may be a part of a character. A special token has none.
  std::string decode(int token) const;
  bool has_added_token(const std::string& text) const { return added_.contains(text); }

 private:
  struct Merge {
    int rank, token;
  };

  int token_of(const std::string& piece) const;
  void encode_word(std::string_view word, std::vector<int>& tokens) const;

  std::unordered_map<std::string, int> tokens_;
  std::vector<std::string> pieces_;
  std::map<std::pair<int, int>, Merge> merges_;
  std::map<std::string, int> added_;
  /// The text is cut around the matches of each in turn.
  std::vector<std::string_view> patterns_;
};
