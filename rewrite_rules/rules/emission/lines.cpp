#include "rules/emission/lines.h"

#include "rules/emission/text.h"

namespace graphlift::rules {

std::string line_directive(const clang::SourceManager& sources, clang::SourceLocation at, bool file) {
  const clang::PresumedLoc place = sources.getPresumedLoc(at);
  if (place.isInvalid()) return "\n";
  return cat("\n#line ", place.getLine(), file ? " " + quoted(place.getFilename()) : "", '\n');
}

std::string tidy_lines(llvm::StringRef text) {
  constexpr unsigned kMaxBlankLines = 3;
  std::string tidy;
  unsigned current = 0;
  std::optional<unsigned> wanted;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::StringRef rest = line;
    unsigned number = 0;
    if (rest.consume_front("#line ") && !rest.consumeInteger(10, number)) {
      wanted = number;
      if (rest.empty()) continue;
      tidy += cat("\n\n", line);
      current = number - 1;
    } else if (wanted == current) {
      tidy += cat(' ', line.ltrim());
      wanted.reset();
    } else if (!line.empty()) {
      const unsigned target = wanted.value_or(current + 1);
      const bool is_near = target > current && target - current <= kMaxBlankLines;
      tidy += cat(is_near ? std::string(target - current, '\n') : cat("\n#line ", target, '\n'), line);
      current = target;
      wanted.reset();
    }
  }
  return tidy;
}

}  // namespace graphlift::rules
