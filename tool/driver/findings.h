#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace clang {
class DiagnosticConsumer;
class DiagnosticOptions;
}  // namespace clang

namespace graphlift {

/// Lines and columns count from 1.
struct SourcePosition {
  /// Absolute, without links. Empty for what concerns no file.
  std::filesystem::path file;
  unsigned offset = 0, line = 0, column = 0;
  /// The column in characters, where the other is in bytes.
  unsigned character = 0;
};

struct Edit {
  SourcePosition begin, end;
  std::string text;
  /// Of the file as it was parsed.
  std::uint64_t checksum = 0;
};

struct Remark {
  SourcePosition place;
  std::string message;
  /// Edits that mend it, together.
  std::vector<Edit> fix;
};

/// A refusal, or an error of the compiler's.
struct Finding : Remark {
  /// Empty for the compiler's.
  std::string id;
  std::vector<Remark> notes;
  /// All of it as Clang prints it.
  std::string text;
};

/// Adds each diagnostic to `findings`. Its arguments must outlive it.
std::unique_ptr<clang::DiagnosticConsumer> collect_findings(std::vector<Finding>& findings,
                                                            clang::DiagnosticOptions& options);

/// Relative to the current folder, for a file under it.
std::filesystem::path shortened(const std::filesystem::path& file);

}  // namespace graphlift
