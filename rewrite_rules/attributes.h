#pragma once

#include <clang/Basic/Diagnostic.h>
#include <clang/Lex/Preprocessor.h>

#include <string>
#include <vector>

namespace graphlift {

/// Teaches Clang `[[graph::function]]` and `[[graph::pure]]`. Call it before anything is parsed.
void register_attributes();

/// Makes `__has_cpp_attribute(graph::function)` an error, since it is false even where the function would be staged.
void refuse_feature_tests(clang::Preprocessor& preprocessor);

struct Misspelling {
  clang::SourceLocation at;
  std::string message;
};

/// Reports the attributes that Clang would drop without a word, leaving a function eager: a misspelt one, and one
/// with arguments.
class AttributeSpelling {
 public:
  explicit AttributeSpelling(clang::DiagnosticsEngine& diagnostics) : diagnostics_(diagnostics) {}
  /// Sees every token that the parser will. A preprocessor has one watcher at a time.
  void watch(clang::Preprocessor& preprocessor);
  void see(const clang::Token& token);
  /// Where `[[graph::function]]` was seen, or what seems meant as that.
  const std::vector<clang::SourceLocation>& annotations() const { return annotations_; }

  const std::vector<Misspelling>& misspellings() const { return misspellings_; }

 private:
  void report(const std::string& message);
  void finish_attribute(bool has_arguments);

  clang::DiagnosticsEngine& diagnostics_;
  bool after_bracket_ = false;
  /// Brackets open since `[[`, which counts as one.
  int depth_ = 0;
  llvm::StringRef used_scope_, scope_, name_;
  clang::SourceLocation at_;
  std::vector<clang::SourceLocation> annotations_;
  std::vector<Misspelling> misspellings_;
};

}  // namespace graphlift
