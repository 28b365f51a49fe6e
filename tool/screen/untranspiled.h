#pragma once

#include <string_view>

namespace graphlift {

/// Comes first among the launcher's arguments, before the name of a CMake target that is not transpiled. The source is
/// compiled as it is, with a warning if it has graph functions.
inline constexpr std::string_view kUntranspiledFlag = "--untranspiled=";

}  // namespace graphlift
