#pragma once

#include <string_view>

#include "compile_command.h"

namespace graphlift {

inline constexpr const char* kLaunchUsage = "[LAUNCHER...] -- COMPILER ARGUMENT...";

/// Comes first, before the name of a CMake target that is not transpiled. The source is compiled as it is, with a
/// warning if it has graph functions.
inline constexpr std::string_view kUntranspiledFlag = "--untranspiled=";

/// Runs a compile command with its source's rewritten text in the source's place, through another launcher (such as
/// ccache) if one is given. A source without graph functions is compiled as it is. Returns the exit status.
int launch(Words words);

}  // namespace graphlift
