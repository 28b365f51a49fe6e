#pragma once

#include <string>

namespace graphlift {

/// Is defined when `-fexec-charset` has the compiler store text in another encoding than UTF-8.
inline constexpr const char* kOtherCharsetMacro = "__graphlift_other_exec_charset";

/// The text that is compiled in a source's place.
struct Rewritten {
  std::string text;
  /// Whether it holds the headers that `-include` names, so that it must be compiled without that flag.
  bool holds_forced_includes = false;
  /// Without any, the text is the source's own, and only the checks are new.
  bool has_twins = true;
  /// What goes before the text when it may be compiled with other flags: directives that stop the compiler if they
  /// change what the twins were written from.
  std::string macro_checks = {};
  /// Those that are needed even with the same flags, since some headers are read with Clang's macros.
  std::string compiler_checks = {};
};

}  // namespace graphlift
