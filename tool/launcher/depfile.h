#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "driver/compile_command.h"

namespace graphlift {

struct DepfilePatch {
  /// The file that was compiled, if it was not the source, which takes its place.
  std::filesystem::path staged;
  std::string source;
  /// What else the object depends on, though the compiler may not have read it.
  Words further_inputs;
  /// Whether those get the empty rules of `-MP`.
  bool phony_targets = false;
};

/// Edits the first rule of a Make-style depfile.
std::string patch_depfile(std::string_view text, const DepfilePatch& patch);

}  // namespace graphlift
