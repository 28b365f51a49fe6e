#include "tokenizer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>

#include "read_json.h"

namespace {

constexpr const char* kFile = "tokenizer.json";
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

/// The matches of the pattern, and what lies between them.
std::vector<std::string_view> cut(const std::vector<std::string_view>& texts, std::string_view pattern) {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> code(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(), PCRE2_UTF | PCRE2_UCP, &error,
                    &error_offset, nullptr),
      pcre2_code_free);
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(pcre2_match_data_create(1, nullptr),
                                                                                  pcre2_match_data_free);
  std::vector<std::string_view> parts;
  for (std::string_view text : texts) {
    for (unsigned options = 0; !text.empty(); options = PCRE2_NO_UTF_CHECK) {
      const int found = pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), 0, options,
                                    match.get(), nullptr);
      if (found < PCRE2_ERROR_NOMATCH) throw std::runtime_error("the prompt is not UTF-8");
      const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(match.get());
      parts.push_back(found < 0 ? text : text.substr(0, ends[0] > 0 ? ends[0] : ends[1]));
      text.remove_prefix(parts.back().size());
    }
  }
  return parts;
}

std::vector<std::string_view> patterns_of(const nlohmann::json& splitter) {
  std::vector<std::string_view> patterns;
  for (const nlohmann::json& step :
       splitter.contains("pretokenizers") ? splitter["pretokenizers"] : nlohmann::json::array({splitter})) {
    if (step.contains("type") && step["type"] == "Digits") {
      patterns.emplace_back(step.value("individual_digits", false) ? R"(\p{N})" : R"(\p{N}+)");
      continue;
    }
    if (!step.is_object()) throw std::runtime_error("tokenizer.json: this sample needs a pre_tokenizer");
    require_settings(step, kFile, {{"type", "ByteLevel"}, {"add_prefix_space", false}, {"use_regex", true}});
    patterns.push_back(kWord);
  }
  return patterns;
}

}  // namespace

Tokenizer::Tokenizer(const std::string& folder) {
  nlohmann::json file = read_json(folder + '/' + kFile);
  const nlohmann::json& tables = file.at("model");
  require_settings(file, kFile, {{"normalizer", nullptr}});
  require_settings(file["post_processor"], kFile, {{"type", "ByteLevel"}});
  require_settings(tables, kFile, {{"type", "BPE"}, {"byte_fallback", false}, {"ignore_merges", false}});
  patterns_ = patterns_of(file["pre_tokenizer"]);
  pieces_.resize(tables.at("vocab").size() + file["added_tokens"].size());
  for (const auto& [spelling, token] : tables.at("vocab").items())
    tokens_[pieces_.at(token) = bytes_of(spelling)] = token;
  for (const nlohmann::json& added : file["added_tokens"]) {
    const std::string text = added.at("content");
    if (!text.empty()) added_[text] = added.at("id");
    pieces_.at(added.at("id")) = added.value("special", false) ? "" : text;
  }
  for (const nlohmann::json& merge : tables.at("merges")) {
    const std::string both = merge.is_array() ? merge.at(0).get<std::string>() + ' ' + merge.at(1).get<std::string>()
                                              : merge.get<std::string>();
    const std::string left = bytes_of(both.substr(0, both.find(' '))),
                      right = bytes_of(both.substr(both.find(' ') + 1));
    merges_.emplace(std::pair(token_of(left), token_of(right)),
                    Merge{static_cast<int>(merges_.size()), token_of(left + right)});
  }
}

int Tokenizer::token_of(const std::string& piece) const {
  if (!tokens_.contains(piece)) throw std::runtime_error("the vocabulary has no token for '" + piece + "'");
  return tokens_.at(piece);
}

void Tokenizer::encode_word(std::string_view word, std::vector<int>& tokens) const {
  std::vector<int> parts;
  for (const char byte : word) parts.push_back(token_of({byte}));
  while (true) {
    const Merge* best = nullptr;
    std::size_t at = 0;
    for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
      const auto merge = merges_.find({parts[i], parts[i + 1]});
      if (merge != merges_.end() && (best == nullptr || merge->second.rank < best->rank)) best = &merge->second, at = i;
    }
    if (best == nullptr) break;
    parts[at] = best->token;
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(at) + 1);
  }
  tokens.insert(tokens.end(), parts.begin(), parts.end());
}

std::vector<int> Tokenizer::encode(std::string_view text) const {
  std::vector<int> tokens;
  while (true) {
    // The first added token in the text, and of those that start there the longest.
    std::size_t end = text.size();
    const std::pair<const std::string, int>* next = nullptr;
    for (const auto& added : added_) {
      if (const std::size_t at = text.find(added.first); at <= end) end = at, next = &added;
    }
    std::vector words{text.substr(0, end)};
    for (const std::string_view pattern : patterns_) words = cut(words, pattern);
    for (const std::string_view word : words) encode_word(word, tokens);
    if (next == nullptr) return tokens;
    tokens.push_back(next->second);
    text.remove_prefix(end + next->first.size());
  }
}

std::string Tokenizer::decode(int token) const { return std::cmp_less(token, pieces_.size()) ? pieces_[token] : ""; }
