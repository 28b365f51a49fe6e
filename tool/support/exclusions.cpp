#include "support/exclusions.h"

#include <fnmatch.h>
#include <llvm/ADT/StringExtras.h>

#include "support/files.h"

namespace graphlift {

namespace fs = std::filesystem;

void Exclusions::add(std::string pattern, const fs::path& folder) {
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
  // It may stand for no folder at all.
  if (pattern.starts_with("**/")) add("./" + pattern.substr(3), folder);
  // A path keeps the "./" that ties it to its folder, even if a single name is left.
  if (pattern.find('/') != std::string::npos)
    pattern = "./" + fs::path(pattern).lexically_normal().relative_path().native();
  rules_.push_back({pattern, fs::absolute(folder).lexically_normal()});
}

void Exclusions::add_ignore_file(const fs::path& folder) {
  if (std::error_code unreadable; !fs::is_regular_file(folder / kIgnoreFile, unreadable)) return;
  const std::string text = read_file(folder / kIgnoreFile);
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    line.consume_front("\xEF\xBB\xBF");
    if (line = line.trim(); !line.empty() && !line.starts_with('#')) add(line.str(), folder);
  }
}

bool Exclusions::covers(const fs::path& path) const {
  const fs::path absolute = fs::absolute(path).lexically_normal();
  for (const auto& [pattern, folder] : rules_) {
    const bool is_name = pattern.find('/') == std::string::npos;
    fs::path so_far = ".";
    for (const fs::path& name : absolute.lexically_relative(folder)) {
      so_far /= name;
      if (name != ".." && fnmatch(pattern.c_str(), (is_name ? name : so_far).c_str(), 0) == 0) return true;
    }
  }
  return false;
}

}  // namespace graphlift
