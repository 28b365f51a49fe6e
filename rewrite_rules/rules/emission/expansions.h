// The tokens that each use of a macro gives. An insertion among them needs that use written out.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/DenseMap.h>

#include <vector>

namespace graphlift::rules {

struct Expansion {
  std::vector<clang::Token> tokens;
  clang::SourceLocation last;  ///< The last token of the use.
};

class Expansions {
 public:
  explicit Expansions(clang::Preprocessor& preprocessor);

  /// Sees every token that the parser will.
  void see(const clang::Token& token);

  /// The outermost use of a macro that gave the token, if that can be written out. Else null.
  const Expansion* around(clang::SourceLocation token) const;

 private:
  class Recorder;

  const clang::SourceManager& sources_;
  llvm::DenseMap<clang::SourceLocation, Expansion> by_start_;
  /// The uses of `_Pragma` and `__COUNTER__`, which do more than give tokens.
  std::vector<clang::SourceLocation> impure_;
};

}  // namespace graphlift::rules
