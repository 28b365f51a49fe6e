#include "rules/emission/edits.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Lexer.h>
#include "rules/emission/expansions.h"

namespace graphlift::rules {

using namespace clang;

bool Edits::insert(SourceLocation at, const std::string& text, Role role) {
  if (at.isInvalid()) return false;
  if (at.isMacroID()) return insert_in_macro(at, false, text, role);
  const auto [file, offset] = sources_.getDecomposedLoc(at);
  // A name must not grow onto the word before it, as in `return[x]`.
  const bool follows_word = offset > 0 && isAsciiIdentifierContinue(sources_.getBufferData(file)[offset - 1]);
  const std::string apart =
      follows_word && !text.empty() && isAsciiIdentifierContinue(text.front()) ? ' ' + text : text;
  return insertions_[file].try_emplace({offset, role}, apart).first->second == apart;
}

bool Edits::insert_after(SourceLocation token, const std::string& text, Role role) {
  if (token.isMacroID()) return insert_in_macro(token, true, text, role);
  return insert(Lexer::getLocForEndOfToken(token, 0, sources_, language_), text, role);
}

bool Edits::insert_in_macro(SourceLocation token, bool follows, const std::string& text, Role role) {
  const SourceLocation use = sources_.getExpansionLoc(token);
  // The others have a way to do without, which is better than writing out each `assert`.
  const bool is_needed = llvm::is_contained({Role::name, Role::dispatch, Role::friendship, Role::constructor}, role);
  if ((!is_needed && !in_macros_.contains(use)) || (expansions_ != nullptr && expansions_->around(token) == nullptr))
    return false;
  return in_macros_[use].try_emplace({token, follows, role}, text).first->second == text;
}

bool Edits::wrap(SourceRange range, const std::string& before, const std::string& after) {
  const auto can_be_edited = [&](SourceLocation at) {
    return at.isFileID() || in_macros_.contains(sources_.getExpansionLoc(at));
  };
  return can_be_edited(range.getEnd()) && insert(range.getBegin(), before, Role::opening) &&
         insert_after(range.getEnd(), after, Role::closing);
}

}  // namespace graphlift::rules
