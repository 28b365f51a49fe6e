#include "driver/manual.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace graphlift {

extern const char* const kRefusalsPage;

namespace {

std::string for_terminal(llvm::StringRef markdown) {
  const llvm::Regex link(R"(\[([^]]+)\]\(([a-z-]+\.md)[^)]*\))");
  std::string text;
  bool in_code = false;
  for (const llvm::StringRef line : llvm::split(markdown, '\n')) {
    if (line.starts_with("```")) {
      in_code = !in_code;
    } else if (!in_code) {
      text += link.sub(R"(\1 (docs/\2))", line) + '\n';
    } else {
      text += (line.empty() ? "" : "    ") + line.str() + '\n';
    }
  }
  return text;
}

}  // namespace

RulePage rule_page(llvm::StringRef id) {
  const llvm::StringRef page = kRefusalsPage;
  const llvm::StringRef summary = page.split("(#" + id.str() + ") | ").second.split(" |").first;
  const llvm::StringRef section = page.split("\n## " + id.str() + "\n").second.split("\n## ").first.trim();
  return {summary.str(), section.str(), for_terminal(section)};
}

}  // namespace graphlift
