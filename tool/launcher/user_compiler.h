#pragma once

#include <map>
#include <string>

#include "compile_command.h"

namespace graphlift {

/// What the user's compiler brings to a source without being asked.
struct UserCompiler {
  /// Its predefined object-like macros.
  std::map<std::string, std::string> macros;
  /// Flags that give Clang the same standard library and system headers.
  Words include_flags;
};

/// Empty if the compiler rejects the command's flags, which it will then report itself.
UserCompiler ask_compiler(const std::string& compiler, const CompileCommand& command);

}  // namespace graphlift
