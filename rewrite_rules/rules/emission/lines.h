#pragma once

#include <clang/Basic/SourceManager.h>

#include <string>

namespace graphlift::rules {

/// A line of its own that gives the text after it the line of `at`. With `file`, it names the file too.
std::string line_directive(const clang::SourceManager& sources, clang::SourceLocation at, bool file);

/// Drops the `#line` directives of generated text that a few line breaks can stand for.
std::string tidy_lines(llvm::StringRef text);

}  // namespace graphlift::rules
