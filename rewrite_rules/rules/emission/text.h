#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace graphlift::rules {

template <class... Parts>
std::string cat(const Parts&... parts) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  (stream << ... << parts);
  return text;
}

inline std::string commas(const std::vector<std::string>& items) { return llvm::join(items, ", "); }

/// A string literal. Escapes keep any byte from ending it, starting a line or making a trigraph.
inline std::string quoted(llvm::StringRef text) {
  std::string literal;
  llvm::raw_string_ostream stream(literal);
  stream << '"';
  stream.write_escaped(text) << '"';
  for (std::size_t at = 0; (at = literal.find("??", at)) != std::string::npos;) literal.insert(++at, "\\");
  return literal;
}

}  // namespace graphlift::rules
