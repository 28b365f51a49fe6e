#pragma once

#include <filesystem>
#include <vector>

namespace graphlift {

/// Marks an output folder that lies inside its input tree, so that later runs pass over it.
inline constexpr const char* kOutputMarker = ".graphlift-output";

struct InputFile {
  std::filesystem::path path;
  /// Its place in a mirrored tree.
  std::filesystem::path relative;
  /// Whether it is parsed: it was named, is a C++ source, or is a header that mentions graph functions.
  bool is_source;
};

/// The named files and those under the named folders, in a fixed order. Hidden folders and build folders are left out.
/// A single folder's contents are mirrored; with more paths each keeps its last name.
std::vector<InputFile> find_inputs(const std::vector<std::filesystem::path>& paths);

}  // namespace graphlift
