#include "rules/expressions/precedence.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <optional>

#include "rules/emission/text.h"

namespace graphlift::rules {
namespace {

using llvm::StringRef;

/// The binary operators, from those that bind loosest.
constexpr std::array<StringRef, 11> kLevels{" = += -= *= /= %= &= |= ^= <<= >>= ",
                                            " || ",
                                            " && ",
                                            " | ",
                                            " ^ ",
                                            " & ",
                                            " == != ",
                                            " < > <= >= ",
                                            " << >> ",
                                            " + - ",
                                            " * / % "};

std::optional<std::size_t> level_of(StringRef sign) {
  const std::string word = cat(' ', sign, ' ');
  const auto* found = llvm::find_if(kLevels, [&](StringRef signs) { return signs.contains(word); });
  return found != kLevels.end() ? std::optional<std::size_t>(found - kLevels.begin()) : std::nullopt;
}

/// What follows the brackets or the string literal that the text starts with.
StringRef after_group(StringRef text) {
  const char *at = text.begin(), *const end = text.end();
  for (int depth = 0; at < end;) {
    const char next = *at++;
    if (next == '(' || next == '[' || next == '{') ++depth;
    if (next == ')' || next == ']' || next == '}') --depth;
    if (next == '"') {
      while (at < end && *at != '"') at += *at == '\\' ? 2 : 1;
      ++at;
    }
    if (depth == 0) break;
  }
  return text.substr(at - text.begin());
}

/// Returns the text itself if its `<` may be a comparison.
StringRef after_template_arguments(StringRef text) {
  StringRef rest = text;
  int depth = 0;
  do {
    if (rest.front() == '<') ++depth;
    if (rest.front() == '>') --depth;
    rest = after_group(rest);
  } while (depth > 0 && !rest.empty());
  return rest.starts_with('(') || rest.starts_with('{') || rest.starts_with("::") ? rest : text;
}

/// What follows the postfix expression that the text starts with.
StringRef after_postfix(StringRef text) {
  for (std::size_t before = 0; !text.empty() && text.size() != before;) {
    before = text.size();
    if (StringRef("([{\"").contains(text.front())) {
      text = after_group(text);
    } else if (!text.consume_front("::") && !text.consume_front(".") && !text.consume_front("->")) {
      text = text.drop_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
      if (text.size() != before && text.starts_with('<')) text = after_template_arguments(text);
    }
  }
  return text;
}

/// Drops the parentheses around postfix expressions that are joined by operators of this level or a tighter one.
StringRef opened(StringRef operand, std::size_t level) {
  if (!operand.starts_with('(') || !after_group(operand).empty()) return operand;
  const StringRef inner = operand.drop_front().drop_back();
  for (StringRef rest = after_postfix(inner); !rest.empty();) {
    if (!rest.consume_front(" ")) return operand;
    const auto [sign, next] = rest.split(' ');
    if (level_of(sign) < level) return operand;
    rest = after_postfix(next);
  }
  return inner;
}

}  // namespace

std::string as_operand(std::string text) { return after_postfix(text).empty() ? std::move(text) : cat('(', text, ')'); }

std::string infix(StringRef left, StringRef sign, StringRef right) {
  // Compilers ask for parentheses where other operators meet.
  const bool chains = level_of(sign) >= level_of("+");
  const StringRef same = opened(left, level_of(sign).value_or(kLevels.size()));
  const bool is_same_bitwise = (sign == "|" || sign == "^" || sign == "&") && opened(left, *level_of(sign) + 1) == left;
  return cat(chains || is_same_bitwise ? same : left, ' ', sign, ' ', right);
}

std::string without_parentheses(StringRef operand) { return opened(operand, 0).str(); }

}  // namespace graphlift::rules
