#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

#include <cstdint>
#include <map>
#include <string>

namespace graphlift::rules {

class Expansions;

/// Insertions into the user's files, whose other bytes stay as they are.
class Edits {
 public:
  /// Without `expansions`, any use of a macro is taken to be one that can be written out.
  Edits(const clang::ASTContext& context, const Expansions* expansions)
      : language_(context.getLangOpts()), sources_(context.getSourceManager()), expansions_(expansions) {}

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

  /// Those among the tokens of one use of a macro, by token and by whether they follow it.
  using MacroInsertions = std::map<std::tuple<clang::SourceLocation, bool, Role>, std::string>;

  /// Inserts text without line breaks, once however many instantiations ask for it. Returns false when they ask for
  /// different texts, or inside a macro, unless that defines a graph function or a class that needs an insertion.
  [[nodiscard]] bool insert(clang::SourceLocation at, const std::string& text, Role role);
  /// The same after a token, whose text may be continued over lines.
  [[nodiscard]] bool insert_after(clang::SourceLocation token, const std::string& text, Role role);
  /// The same around a range of tokens.
  [[nodiscard]] bool wrap(clang::SourceRange range, const std::string& before, const std::string& after);

  bool empty() const { return insertions_.empty() && in_macros_.empty(); }
  const std::map<clang::FileID, Insertions>& by_file() const { return insertions_; }
  /// By the start of the use.
  const std::map<clang::SourceLocation, MacroInsertions>& by_macro() const { return in_macros_; }
  const Expansions& expansions() const { return *expansions_; }

 private:
  bool insert_in_macro(clang::SourceLocation token, bool follows, const std::string& text, Role role);

  const clang::LangOptions& language_;
  const clang::SourceManager& sources_;
  const Expansions* expansions_;
  std::map<clang::FileID, Insertions> insertions_;
  std::map<clang::SourceLocation, MacroInsertions> in_macros_;
};

}  // namespace graphlift::rules
