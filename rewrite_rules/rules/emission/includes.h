#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <string>
#include <vector>

namespace graphlift::rules {

/// An `#include` that the preprocessor acted on.
struct Include {
  clang::FileID includer;
  unsigned begin = 0, end = 0;  ///< From the `#` to the end of the name.
  clang::FileEntryRef file;
  std::string quoted_name;               ///< Empty for a name in angle brackets.
  std::optional<clang::FileID> entered;  ///< Nothing when a guard or `#pragma once` skipped it.
};

/// The operand of a `__has_include("...")`.
struct Probe {
  clang::FileID includer;
  unsigned begin = 0, end = 0;
  std::string quoted_name;
  clang::OptionalFileEntryRef file;
};

/// Records how the preprocessor puts a translation unit together.
class Includes {
 public:
  explicit Includes(clang::Preprocessor& preprocessor);

  const std::vector<Include>& all() const { return includes_; }
  const std::vector<Probe>& probes() const { return probes_; }
  /// The includer of the headers that `-include` names.
  clang::FileID command_line() const { return preprocessor_.getPredefinesFileID(); }
  /// Directives that repeat the macros, such as `_GLIBCXX_DEBUG`, which the user's files set before they include the
  /// standard library. The rewritten text includes it first of all.
  const std::string& library_settings() const { return library_settings_; }

 private:
  class Recorder;

  const clang::Preprocessor& preprocessor_;
  std::vector<Include> includes_;
  std::vector<Probe> probes_;
  std::string library_settings_;
};

}  // namespace graphlift::rules
