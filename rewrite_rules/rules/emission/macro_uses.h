// Records where a translation unit relies on macros that come from outside it: the compiler's and the command line's.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/DenseMap.h>

#include <string>
#include <vector>

namespace graphlift::rules {

/// One fact about those macros, as it can be tested at the top of the file.
struct MacroFact {
  std::string condition;  ///< For `#if`.
  /// Where the macro's value matters too: a use of it, `NAME` or `NAME(a, b)`, and what that was defined as.
  std::string use{}, value{};
};

struct MacroUse {
  /// An expansion, or the `#if` that a chain of conditions starts with.
  clang::SourceLocation at;
  MacroFact fact;
};

class MacroUses {
 public:
  explicit MacroUses(clang::Preprocessor& preprocessor);

  const std::vector<MacroUse>& all() const { return uses_; }
  /// The `#endif` of an `#if`. Invalid for any other place.
  clang::SourceLocation end_of(clang::SourceLocation at) const { return ends_.lookup(at); }
  /// The text that `#if` left out.
  const std::vector<clang::SourceRange>& skipped() const { return skipped_; }

 private:
  class Recorder;

  std::vector<MacroUse> uses_;
  llvm::DenseMap<clang::SourceLocation, clang::SourceLocation> ends_;
  std::vector<clang::SourceRange> skipped_;
};

/// Whether the macro says which compiler this is or what it supports. The others that both compilers define describe
/// the target, where they agree but for spelling.
bool describes_compiler(llvm::StringRef name);

}  // namespace graphlift::rules
