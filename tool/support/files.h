#pragma once

#include <llvm/Support/FileSystem/UniqueID.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace graphlift {

/// Knows files by what they are, not by name, so that links and other spellings are the same file.
class FileSet {
 public:
  /// Returns whether the file exists and is new to the set.
  bool insert(const std::filesystem::path& path);
  /// The name under which this file was first inserted, or null.
  const std::filesystem::path* find(const std::filesystem::path& path) const;

 private:
  std::map<llvm::sys::fs::UniqueID, std::filesystem::path> names_;
};

// These throw `Misuse`, naming the file and the reason.

std::string read_file(const std::filesystem::path& path);

/// Replaces the file in one step, so it is whole or as it was. One that already holds `text` is left untouched.
/// Returns whether it wrote.
bool write_file(const std::filesystem::path& path, std::string_view text,
                std::optional<std::filesystem::perms> permissions = std::nullopt);

void make_directories(const std::filesystem::path& path);

}  // namespace graphlift
