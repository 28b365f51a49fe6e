#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace graphlift {

/// What `docs/refusals.md` says of one id. That page is built into the program, and its examples are tests.
struct RulePage {
  std::string summary, markdown;
  /// The same for a terminal.
  std::string text;
};

RulePage rule_page(llvm::StringRef id);

}  // namespace graphlift
