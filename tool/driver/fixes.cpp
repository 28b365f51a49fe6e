#include "driver/fixes.h"

#include <llvm/Support/xxhash.h>

#include "support/files.h"
#include "support/misuse.h"

namespace graphlift {

namespace fs = std::filesystem;

std::vector<Edit> fixes_of(const Finding& finding) {
  std::vector<Edit> edits = finding.fix;
  for (const Remark& note : finding.notes) edits.insert(edits.end(), note.fix.begin(), note.fix.end());
  return edits;
}

std::map<fs::path, std::size_t> apply_fixes(const std::vector<Finding>& findings) {
  std::map<fs::path, std::map<unsigned, Edit>> edits;
  for (const Finding& finding : findings) {
    for (const Edit& edit : fixes_of(finding)) edits[edit.begin.file].emplace(edit.begin.offset, edit);
  }
  std::map<fs::path, std::size_t> applied;
  std::map<fs::path, std::string> texts;
  for (const auto& [file, by_offset] : edits) {
    const std::string before = read_file(file);
    const std::uint64_t checksum = llvm::xxh3_64bits(before);
    std::size_t copied = 0;
    for (const auto& [offset, edit] : by_offset) {
      if (edit.checksum != checksum) throw Misuse(in_quotes(file) + " changed while it was checked; run this again");
      if (offset < copied) continue;
      texts[file] += before.substr(copied, offset - copied) + edit.text;
      copied = edit.end.offset;
      ++applied[file];
    }
    texts[file] += before.substr(copied);
  }
  for (const auto& [file, text] : texts) write_file(file, text);
  return applied;
}

}  // namespace graphlift
