#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <vector>

namespace graphlift::rules {

/// An `#include` that the preprocessor acted on.
struct Include {
  clang::FileID includer;
  unsigned begin = 0, end = 0;  ///< From the `#` to the end of the name.
  clang::FileEntryRef file;
  bool is_beside_includer = false;       ///< Found in the includer's folder, not on the search path.
  std::optional<clang::FileID> entered;  ///< Nothing when a guard or `#pragma once` skipped it.
};

/// Records the includes of the user's files.
class Includes {
 public:
  explicit Includes(clang::Preprocessor& preprocessor);

  const std::vector<Include>& all() const { return includes_; }

 private:
  std::vector<Include> includes_;
};

}  // namespace graphlift::rules
