#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

namespace graphlift {

/// Looks through a compilation's files for the attribute, reading each once.
class FileScreen {
 public:
  explicit FileScreen(std::vector<std::filesystem::path> include_folders) : folders_(std::move(include_folders)) {}

  /// A forecast, from the file and the headers that it names outright, whatever `#if` says. A file that cannot be read
  /// counts as having it.
  bool finds_from(const std::filesystem::path& file);
  /// The proof, from the compiler's own list of what it read.
  bool finds_in_depfile(const std::filesystem::path& depfile);

 private:
  std::optional<std::filesystem::path> find_header(std::string_view directive, const std::filesystem::path& includer);

  std::vector<std::filesystem::path> folders_;
  std::unordered_set<std::string> seen_;
};

}  // namespace graphlift
