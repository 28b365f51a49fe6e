#pragma once

#include <filesystem>
#include <string>

namespace graphlift {

/// Gives the full path to each quoted include that names a file in `folder`, so that the text compiles elsewhere.
/// (A search path would also show that folder to every header, and could hide the files that they mean.)
/// Returns false if some include cannot be treated so, as when a macro names it.
bool anchor_quoted_includes(std::string& text, const std::filesystem::path& folder);

}  // namespace graphlift
