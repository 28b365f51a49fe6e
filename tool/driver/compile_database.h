#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "driver/parse.h"
#include "support/files.h"

namespace clang::tooling {
class CompilationDatabase;
}

namespace graphlift {

/// A build's `compile_commands.json`.
class CompileDatabase {
 public:
  /// `build` is that file or its folder. Throws `Misuse`.
  explicit CompileDatabase(const std::filesystem::path& build);
  ~CompileDatabase();

  const std::filesystem::path& path() const { return path_; }
  /// The C++ sources that it lists and that exist, but for those that the build makes for precompiled headers.
  std::vector<std::filesystem::path> sources() const;
  bool lists(const std::filesystem::path& file) const { return listed_.find(file) != nullptr; }
  bool compiles_as_c(const std::filesystem::path& file) const;
  /// Each different way in which the build compiles the file. For one that it does not list, that of a similar file.
  std::vector<ParseJob> jobs_for(const std::filesystem::path& file) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<clang::tooling::CompilationDatabase> commands_;
  FileSet listed_;
};

}  // namespace graphlift
