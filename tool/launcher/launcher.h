#pragma once

#include "driver/compile_command.h"

namespace graphlift {

inline constexpr const char* kLaunchUsage = "[LAUNCHER...] -- COMPILER ARGUMENT...";

/// Runs a compile command with its source's rewritten text in the source's place, through another launcher (such as
/// ccache) if one is given. A source without graph functions is compiled as it is. Returns the exit status.
int launch(Words words);

}  // namespace graphlift
