#include "formats/json.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace graph::io {
namespace {

constexpr int kDeepest = 32;
/// The least code point that takes 1, 2 and 3 continuation bytes in UTF-8.
constexpr std::array<char32_t, 3> kLeastContinued{0x80, 0x800, 0x10000};

bool is_surrogate(char32_t code) { return code >= 0xd800 && code < 0xe000; }

void append_utf8(std::string& text, char32_t code) {
  auto following = static_cast<int>(std::ranges::upper_bound(kLeastContinued, code) - kLeastContinued.begin());
  text += static_cast<char>((following == 0 ? 0 : 0xff80U >> following) | code >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80 | (code >> (6 * following) & 0x3f));
}

}  // namespace

JsonReader::JsonReader(const InputFile& file, std::string_view text, const char* subject)
    : file_(file), rest_(text), subject_(subject) {
  if (!is_utf8(text)) file.reject("the ", subject, " is malformed: it is not UTF-8");
}

void JsonReader::malformed(std::string_view expected) const {
  file_.reject("the ", subject_, " is malformed: expected ", expected, " at \"", printable(rest_), '"');
}

bool JsonReader::is_next(std::string_view token) {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  return rest_.starts_with(token);
}

bool JsonReader::accept(std::string_view token) {
  if (!is_next(token)) return false;
  rest_.remove_prefix(token.size());
  return true;
}

void JsonReader::expect(std::string_view token) {
  if (!accept(token)) malformed(token);
}

void JsonReader::expect_end() {
  if (is_next("") && !rest_.empty()) malformed("its end");
}

void JsonReader::read_items(std::string_view close, const std::function<void()>& read_item) {
  if (accept(close)) return;
  do {
    read_item();
  } while (accept(","));
  expect(close);
}

void JsonReader::read_object(const std::function<void(const std::string&)>& read_member) {
  expect("{");
  read_items("}", [&] {
    const std::string key = read_string();
    expect(":");
    read_member(key);
  });
}

void JsonReader::read_array(const std::function<void()>& read_item) {
  expect("[");
  read_items("]", read_item);
}

char32_t JsonReader::read_code_unit() {
  std::uint16_t unit = 0;
  if (!rest_.starts_with("\\u") || rest_.size() < 6 ||
      std::from_chars(rest_.data() + 2, rest_.data() + 6, unit, 16).ptr != rest_.data() + 6) {
    malformed("an escape");
  }
  rest_.remove_prefix(6);
  return unit;
}

char32_t JsonReader::read_escape() {
  constexpr std::string_view kLetters = "\"\\/bfnrt", kMeanings = "\"\\/\b\f\n\r\t";
  if (const std::size_t at = kLetters.find(rest_.size() > 1 ? rest_[1] : 'u'); at != std::string_view::npos) {
    rest_.remove_prefix(2);
    return static_cast<char32_t>(kMeanings[at]);
  }
  const char32_t high = read_code_unit();
  if (!is_surrogate(high)) return high;
  const char32_t low = read_code_unit();
  if (high >= 0xdc00 || low < 0xdc00 || !is_surrogate(low)) malformed("a pair of surrogates to end");
  return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

std::string JsonReader::read_string() {
  if (!accept("\"")) malformed("a string");
  std::string text;
  while (!rest_.starts_with('"')) {
    if (rest_.empty() || static_cast<unsigned char>(rest_.front()) < ' ') malformed("the end of a string");
    if (rest_.front() == '\\') {
      append_utf8(text, read_escape());
    } else {
      text += rest_.front();
      rest_.remove_prefix(1);
    }
  }
  rest_.remove_prefix(1);
  return text;
}

std::int64_t JsonReader::read_count() {
  if (is_next("-")) malformed("a size");
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), count);
  if (error != std::errc{}) malformed("a size");
  rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
  return count;
}

void JsonReader::skip_value(int depth) {
  if (depth > kDeepest) file_.reject("the ", subject_, " is nested more than ", kDeepest, " deep");
  if (is_next("{")) return read_object([&](const std::string&) { skip_value(depth + 1); });
  if (is_next("[")) return read_array([&] { skip_value(depth + 1); });
  if (is_next("\"")) {
    read_string();
  } else if (!accept("null") && !accept("true") && !accept("false")) {
    const std::size_t length = std::min(rest_.find_first_not_of("+-.0123456789Ee"), rest_.size());
    if (length == 0) malformed("a value");
    rest_.remove_prefix(length);
  }
}

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) continue;
    if (length == 1 || length > 4 || length - 1 > text.size() - at) return false;
    char32_t code = lead & (0x7fU >> length);
    for (std::size_t i = 1; i < length; ++i) {
      const auto next = static_cast<unsigned char>(text[at++]);
      if (std::countl_one(next) != 1) return false;
      code = code << 6 | (next & 0x3fU);
    }
    if (code < kLeastContinued[length - 2] || code > 0x10ffff || is_surrogate(code)) return false;
  }
  return true;
}

std::string as_utf8(std::string_view text) {
  std::string sound;
  while (!text.empty()) {
    const std::string_view character =
        text.substr(0, std::max(std::countl_one(static_cast<unsigned char>(text[0])), 1));
    sound += is_utf8(character) ? character : "\uFFFD";
    text.remove_prefix(is_utf8(character) ? character.size() : 1);
  }
  return sound;
}

std::string json_string(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ') {
      quoted += {'\\', 'u', '0', '0', kDigits[code / 16], kDigits[code % 16]};
      continue;
    }
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

}  // namespace graph::io
