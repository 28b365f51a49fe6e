#pragma once

#include <string>
#include <vector>

#include "driver/compile_command.h"
#include "driver/findings.h"
#include "driver/macro_view.h"
#include "frontend.h"

namespace graphlift {

/// One source file, and how Clang is to read it.
struct ParseJob {
  std::string file;
  Words flags;
  /// What `file` and the paths in `flags` are relative to; empty for the current folder.
  std::string directory = {};
  MacroView macros = {};
};

struct ParseResult {
  Outcome outcome;
  std::vector<Finding> findings;
  /// Every file that was read, as absolute paths.
  Words files_read;
};

/// Parses the file, checks its graph functions and rewrites them.
ParseResult transpile_source(const ParseJob& job);

enum class Sighting { attribute, none, none_but_errors };

/// Whether the file or its headers name the attribute, or misspell it. Preprocessing tells, far quicker than parsing.
Sighting look_for_attribute(const ParseJob& job);

/// What Clang has against these flags, or nothing.
std::string flag_errors(const Words& flags);

}  // namespace graphlift
