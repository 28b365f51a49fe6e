#include "screen/attribute_scan.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <string>
#include <utility>

namespace graphlift {
namespace {

using std::string_view;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 127; }

bool is(string_view token, string_view word) {
  return std::ranges::equal(token, word, {}, [](unsigned char letter) { return std::tolower(letter); });
}

/// The C library's search is several times quicker than `find`.
template <class Test>
bool any_match(string_view text, string_view word, Test test) {
  for (std::size_t at = 0; const void* found = memmem(text.data() + at, text.size() - at, word.data(), word.size());) {
    at = static_cast<const char*>(found) - text.data();
    if (test(at++)) return true;
  }
  return false;
}

/// Rules out nearly every header without reading its tokens.
bool deserves_a_look(string_view text) {
  const auto starts_word = [&](std::size_t at) { return at == 0 || !is_word_letter(text[at - 1]); };
  const auto is_not_standard = [&](std::size_t at) { return !text.substr(0, at).ends_with("std"); };
  const auto is_suspect = [&](std::size_t at) {
    const string_view inside = text.substr(at, text.find("]]", at) - at);
    return inside.find("unction") != string_view::npos || inside.find("raph") != string_view::npos ||
           inside.find('\\') != string_view::npos;
  };
  return any_match(text, "graph", starts_word) || any_match(text, "::function", is_not_standard) ||
         any_match(text, "[[", is_suspect);
}

std::string join_continued_lines(string_view text) {
  std::string joined;
  for (std::size_t slash; (slash = text.find('\\')) != string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of(" \t\r", slash + 1), text.size());
    const bool continues = text.substr(end).starts_with('\n');
    joined += text.substr(0, continues ? slash : slash + 1);
    text.remove_prefix(continues ? end + 1 : slash + 1);
  }
  return joined += text;
}

/// Words, `::` and single marks.
class Tokens {
 public:
  explicit Tokens(string_view text) : rest_(text) {}

  /// Empty at the end.
  string_view next() {
    while (!rest_.empty()) {
      if (std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
        take(1);
      } else if (rest_.starts_with("//")) {
        take(rest_.find_first_of("\r\n"));
      } else if (rest_.starts_with("/*")) {
        take_through("*/", 2);
      } else if (rest_[0] == '"' || rest_[0] == '\'') {
        return take_literal();
      } else {
        return is_word_letter(rest_[0]) ? take_word() : take(rest_.starts_with("::") ? 2 : 1);
      }
    }
    return {};
  }

 private:
  string_view take(std::size_t length) {
    const string_view token = rest_.substr(0, length);
    rest_.remove_prefix(token.size());
    return token;
  }

  void take_through(string_view end, std::size_t from) {
    take(rest_.find(end, from));
    take(end.size());
  }

  /// The line ends one that is left open, as by the apostrophe of an `#error`.
  string_view take_literal() {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != rest_[0] && rest_[end] != '\n') end += rest_[end] == '\\' ? 2 : 1;
    return take(end + 1);
  }

  string_view take_word() {
    const bool is_number = std::isdigit(static_cast<unsigned char>(rest_[0])) != 0;
    const auto belongs = [&](char letter) { return is_word_letter(letter) || (is_number && letter == '\''); };
    const string_view word = take(std::ranges::find_if_not(rest_, belongs) - rest_.begin());
    const bool is_raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
    if (is_raw && rest_.starts_with('"')) {
      take_through(')' + std::string(rest_.substr(1, rest_.find('(') - 1)) + '"', 1);
    }
    return word;
  }

  string_view rest_;
};

}  // namespace

bool may_spell_attribute(string_view text) {
  if (!deserves_a_look(text)) return false;
  const std::string joined = join_continued_lines(text);
  Tokens tokens(joined);
  string_view scope, mark, name = tokens.next();
  bool in_attribute = false;
  while (!name.empty()) {
    const string_view after = tokens.next();
    if (mark == name && (name == "[" || name == "]")) in_attribute = name == "[";
    // Outside brackets, it may be a macro's text.
    if (mark == "::" && name == "function" && (scope == "graph" || (scope != "std" && after != "<"))) return true;
    if (scope == "using" && mark == "graph" && name == ":") return true;
    if (in_attribute && (is(name, "function") || (is(scope, "graph") && mark == "::" && name != "pure"))) return true;
    scope = std::exchange(mark, std::exchange(name, after));
  }
  return false;
}

}  // namespace graphlift
