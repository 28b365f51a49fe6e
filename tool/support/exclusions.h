#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace graphlift {

/// In any folder of a tree, this file holds patterns, one a line, for what is left out below it.
inline constexpr const char* kIgnoreFile = ".graphliftignore";

/// Shell patterns for files and folders. One without a slash is for a name at any depth, and one with a slash for a
/// path from its folder. A `*` may stand for slashes too.
class Exclusions {
 public:
  void add(std::string pattern, const std::filesystem::path& folder);
  /// Those of the folder's ignore file, if it has one.
  void add_ignore_file(const std::filesystem::path& folder);

  /// Whether a pattern fits the path, or a folder on the way to it from the pattern's own.
  bool covers(const std::filesystem::path& path) const;

 private:
  struct Rule {
    std::string pattern;
    std::filesystem::path folder;
  };
  std::vector<Rule> rules_;
};

}  // namespace graphlift
