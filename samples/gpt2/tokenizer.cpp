#include "tokenizer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <filesystem>
#include <memory>

#include "read_json.h"

namespace {

constexpr std::string_view kEndOfText = "<|endoftext|>";
constexpr std::string_view kWord = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

/// The files spell each byte as a visible character: Latin-1's own, or else the next one from U+0100.
std::string bytes_of(std::string_view spelling) {
  static const std::string kHidden = [] {
    std::string hidden;
    for (int byte = 0; byte < 256; ++byte) {
      if (byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte == 0xad) hidden += static_cast<char>(byte);
    }
    return hidden;
  }();
  std::string bytes;
  for (std::size_t at = 0; at < spelling.size(); ++at) {
    unsigned code = static_cast<unsigned char>(spelling[at]);
    if (code >= 0x80 && ++at < spelling.size()) code = (code & 0x3fU) << 6U | (spelling[at] & 0x3fU);
    if (code >= 256 + kHidden.size()) throw std::runtime_error("the vocabulary is not one of bytes");
    bytes += code < 256 ? static_cast<char>(code) : kHidden[code - 256];
  }
  return bytes;
}

std::vector<std::string_view> words_of(std::string_view text) {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> pattern(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(kWord.data()), kWord.size(), PCRE2_UTF | PCRE2_UCP, &error,
                    &error_offset, nullptr),
      pcre2_code_free);
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(pcre2_match_data_create(1, nullptr),
                                                                                  pcre2_match_data_free);
  std::vector<std::string_view> words;
  for (; !text.empty(); text.remove_prefix(words.back().size())) {
    const unsigned options = words.empty() ? PCRE2_ANCHORED : PCRE2_ANCHORED | PCRE2_NO_UTF_CHECK;
    const auto* subject = reinterpret_cast<PCRE2_SPTR>(text.data());
    if (pcre2_match(pattern.get(), subject, text.size(), 0, options, match.get(), nullptr) < 0)
      throw std::runtime_error("the prompt is not UTF-8");
    words.push_back(text.substr(0, pcre2_get_ovector_pointer(match.get())[1]));
  }
  return words;
}

/// Of the form of `tokenizer.json`'s "model".
nlohmann::json read_tables(const std::string& folder) {
  if (std::filesystem::exists(folder + "/tokenizer.json")) return read_json(folder + "/tokenizer.json").at("model");
  nlohmann::json tables{{"vocab", read_json(folder + "/vocab.json")}, {"merges", nlohmann::json::array()}};
  std::ifstream merges(folder + "/merges.txt");
  if (!merges) throw std::runtime_error("cannot read " + folder + "/merges.txt");
  for (std::string line; std::getline(merges, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (!line.empty() && !line.starts_with("#version")) tables["merges"].push_back(line);
  }
  return tables;
}

}  // namespace

Tokenizer::Tokenizer(const std::string& folder) {
  const nlohmann::json tables = read_tables(folder);
  for (const auto& [spelling, id] : tables.at("vocab").items()) {
    const std::string& piece = pieces_[id] = bytes_of(spelling);
    ids_[piece] = id;
  }
  for (const nlohmann::json& merge : tables.at("merges")) {
    if (merge.is_array()) {
      add_merge(merge.at(0).get<std::string>(), merge.at(1).get<std::string>());
    } else {
      const std::string both = merge;
      add_merge(both.substr(0, both.find(' ')), both.substr(both.find(' ') + 1));
    }
  }
}

void Tokenizer::add_merge(std::string_view left, std::string_view right) {
  merge_ranks_.emplace(std::pair(bytes_of(left), bytes_of(right)), merge_ranks_.size());
}

void Tokenizer::encode_word(std::string_view word, std::vector<int>& tokens) const {
  std::vector<std::string> pieces;
  for (const char byte : word) pieces.emplace_back(1, byte);
  while (true) {
    std::size_t best = pieces.size(), best_rank = merge_ranks_.size();
    for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
      const auto merge = merge_ranks_.find({pieces[i], pieces[i + 1]});
      if (merge != merge_ranks_.end() && merge->second < best_rank) best = i, best_rank = merge->second;
    }
    if (best == pieces.size()) break;
    pieces[best] += pieces[best + 1];
    pieces.erase(pieces.begin() + static_cast<std::ptrdiff_t>(best) + 1);
  }
  for (const std::string& piece : pieces) {
    if (!ids_.contains(piece)) throw std::runtime_error("the vocabulary has no token for '" + piece + "'");
    tokens.push_back(ids_.at(piece));
  }
}

std::vector<int> Tokenizer::encode(std::string_view text) const {
  std::vector<int> tokens;
  const auto end_token = ids_.find(std::string(kEndOfText));
  while (true) {
    const std::size_t end = end_token == ids_.end() ? std::string_view::npos : text.find(kEndOfText);
    for (const std::string_view word : words_of(text.substr(0, end))) encode_word(word, tokens);
    if (end == std::string_view::npos) return tokens;
    tokens.push_back(end_token->second);
    text.remove_prefix(end + kEndOfText.size());
  }
}

std::string Tokenizer::decode(const std::vector<int>& tokens) const {
  std::string text;
  for (const int token : tokens) text += pieces_.contains(token) ? pieces_.at(token) : "";
  return text;
}
