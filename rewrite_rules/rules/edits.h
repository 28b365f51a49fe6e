#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "rules/includes.h"

namespace graphlift::rules {

/// Insertions into the user's files, whose other bytes stay as they are.
///
/// Only the main file goes to the compiler in a new form, so an edited header is written into it, in place of its
/// `#include`. So is every header that includes such a one, or the compiler would also read the original.
class Edits {
 public:
  Edits(const clang::ASTContext& context, const Includes& includes)
      : language_(context.getLangOpts()), sources_(context.getSourceManager()), includes_(includes) {}

  /// What an insertion is for. Those at one place are written in this order.
  enum class Role : std::uint8_t { closing, name, dispatch, friendship, constructor, opening };

  /// Inserts text without line breaks, once however many instantiations ask for it. Returns false when the place is
  /// inside a macro or a forced include, or when they ask for different texts.
  [[nodiscard]] bool insert(clang::SourceLocation at, const std::string& text, Role role);
  /// The same around a range of tokens.
  [[nodiscard]] bool wrap(clang::SourceRange range, const std::string& before, const std::string& after);

  bool empty() const { return insertions_.empty(); }

  /// The main file's new text.
  std::string apply() const;

 private:
  struct Inlined {
    std::set<clang::FileID> copies;
    std::set<const clang::FileEntry*> headers;
  };

  Inlined files_to_inline() const;
  std::string text_of(clang::FileID file, const Inlined& inlined) const;
  std::string replacement(const Include& include, const Inlined& inlined) const;

  const clang::LangOptions& language_;
  const clang::SourceManager& sources_;
  const Includes& includes_;
  std::map<clang::FileID, std::map<std::pair<unsigned, Role>, std::string>> insertions_;
};

}  // namespace graphlift::rules
