#pragma once

#include <clang/Basic/SourceManager.h>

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
  Edits(const clang::SourceManager& sources, const Includes& includes) : sources_(sources), includes_(includes) {}

  /// Inserts text without line breaks. Returns false when the place is inside a macro or a forced include.
  [[nodiscard]] bool insert(clang::SourceLocation at, std::string text);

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

  const clang::SourceManager& sources_;
  const Includes& includes_;
  std::map<clang::FileID, std::map<unsigned, std::string>> insertions_;
};

}  // namespace graphlift::rules
