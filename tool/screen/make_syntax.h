// Paths as a Make-style depfile spells them.
#pragma once

#include <string>
#include <string_view>

namespace graphlift {

std::string escape_for_make(std::string_view path);

/// Reads the path that starts at `position`, and moves past it. Empty, without moving, where none starts.
std::string read_make_path(std::string_view text, std::size_t& position);

}  // namespace graphlift
