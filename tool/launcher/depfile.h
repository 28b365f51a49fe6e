#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace graphlift {

/// Makes a Make-style depfile name `source` in place of `staged`, and `tool` too, so that a new tool rebuilds the
/// object.
std::string patch_depfile(std::string_view text, const std::filesystem::path& staged, const std::string& source,
                          const std::string& tool);

}  // namespace graphlift
