// Generated text has the names that the preprocessor has already produced, so no macro may act on it again.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <string>

namespace graphlift::rules {

/// The names in a text, once each and in order, with its keywords.
std::vector<std::string> identifiers_in(llvm::StringRef text);

/// Directives that set aside the macros which `text` names, and directives that bring them back.
struct MacroShield {
  std::string before, after;
};

/// For text that is inserted at `at`, or at the end of the file if that is invalid.
MacroShield shield_from_macros(llvm::StringRef text, const clang::Preprocessor& preprocessor,
                               clang::SourceLocation at = {});

}  // namespace graphlift::rules
