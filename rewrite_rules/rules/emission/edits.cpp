#include "rules/emission/edits.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Lexer.h>

namespace graphlift::rules {

using namespace clang;

bool Edits::insert(SourceLocation at, const std::string& text, Role role) {
  if (at.isInvalid() || at.isMacroID()) return false;
  const auto [file, offset] = sources_.getDecomposedLoc(at);
  // A name must not grow onto the word before it, as in `return[x]`.
  const bool follows_word = offset > 0 && isAsciiIdentifierContinue(sources_.getBufferData(file)[offset - 1]);
  const std::string apart =
      follows_word && !text.empty() && isAsciiIdentifierContinue(text.front()) ? ' ' + text : text;
  return insertions_[file].try_emplace({offset, role}, apart).first->second == apart;
}

bool Edits::insert_after(SourceLocation token, const std::string& text, Role role) {
  return token.isFileID() && insert(Lexer::getLocForEndOfToken(token, 0, sources_, language_), text, role);
}

bool Edits::wrap(SourceRange range, const std::string& before, const std::string& after) {
  return range.getEnd().isFileID() && insert(range.getBegin(), before, Role::opening) &&
         insert_after(range.getEnd(), after, Role::closing);
}

}  // namespace graphlift::rules
