#pragma once

#include <string>

#include "driver/compile_command.h"
#include "driver/parse.h"

namespace graphlift {

/// How Clang is to read `source` so that it means what it does to `compiler`: with the command's flags, and with that
/// compiler's standard library and predefined macros. It is asked for those, in `directory`, once for each set of
/// flags.
ParseJob job_as_compiled(const std::string& compiler, const CompileCommand& command, const std::string& source,
                         const std::string& directory = {});

}  // namespace graphlift
