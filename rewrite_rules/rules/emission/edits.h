#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include <cstdint>
#include <map>
#include <string>

namespace graphlift::rules {

/// Insertions into the user's files, whose other bytes stay as they are.
class Edits {
 public:
  explicit Edits(const clang::ASTContext& context)
      : language_(context.getLangOpts()), sources_(context.getSourceManager()) {}

  /// What an insertion is for. Those at one place are written in this order.
  enum class Role : std::uint8_t {
    closing,
    name,
    function_names,
    sharing,
    dispatch,
    friendship,
    constructor,
    opening,
    prefix
  };
  /// The texts for one file, by offset.
  using Insertions = std::map<std::pair<unsigned, Role>, std::string>;

  /// Inserts text without line breaks, once however many instantiations ask for it. Returns false when the place is
  /// inside a macro, or when they ask for different texts.
  [[nodiscard]] bool insert(clang::SourceLocation at, const std::string& text, Role role);
  /// The same after a token, whose text may be continued over lines.
  [[nodiscard]] bool insert_after(clang::SourceLocation token, const std::string& text, Role role);
  /// The same around a range of tokens.
  [[nodiscard]] bool wrap(clang::SourceRange range, const std::string& before, const std::string& after);

  bool empty() const { return insertions_.empty(); }
  const std::map<clang::FileID, Insertions>& by_file() const { return insertions_; }

 private:
  const clang::LangOptions& language_;
  const clang::SourceManager& sources_;
  std::map<clang::FileID, Insertions> insertions_;
};

}  // namespace graphlift::rules
