// The results of `check`, for programs to read. docs/command-line.md has the fields.
#pragma once

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <string>

#include "driver/survey.h"

namespace graphlift {

inline constexpr const char* kCompilerErrorId = "compiler-error";

std::string as_json(const Results& results);
std::string as_sarif(const Results& results);

/// JSON is UTF-8, so other bytes become U+FFFD.
inline std::string unicode(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

inline std::string indented(const llvm::json::Value& value) { return llvm::formatv("{0:2}\n", value); }

}  // namespace graphlift
