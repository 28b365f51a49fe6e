#pragma once

#include <filesystem>

namespace graphlift {

const char* own_version();

// Everything is found when the program runs, so that an install can be moved.

std::filesystem::path own_executable();

/// The folder that holds `graph/graph.hpp`.
std::filesystem::path own_include_directory();

/// The folder with the built-in headers of the Clang library that is loaded.
std::filesystem::path clang_resource_directory();

}  // namespace graphlift
