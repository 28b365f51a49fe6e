#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace graphlift {

/// Marks an output folder that lies inside its input tree, so that later runs pass over it.
inline constexpr const char* kOutputMarker = ".graphlift-output";

struct InputFile {
  std::filesystem::path path;
  /// Its place in a mirrored tree.
  std::filesystem::path relative;
  /// A file that was named is a source whatever its extension. Only headers that spell the attribute count.
  enum class Kind { source, header, other } kind;
  bool is_named = false;
};

/// Whether the patterns, or an ignore file in any folder above it, cover a file that an input includes.
bool is_excluded(const std::filesystem::path& file, const std::vector<std::filesystem::path>& paths,
                 const std::vector<std::string>& excluded);

/// By its extension.
bool is_source(const std::filesystem::path& file);

/// The named files and those under the named folders, in a fixed order. Hidden folders, build folders and what the
/// `excluded` patterns or an ignore file cover are left out. Each keeps its place under the nearest folder that holds
/// all the paths.
std::vector<InputFile> find_inputs(const std::vector<std::filesystem::path>& paths,
                                   const std::vector<std::string>& excluded);

}  // namespace graphlift
