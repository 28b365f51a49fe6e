#pragma once

#include <string>
#include <string_view>

#include "compile_command.h"
#include "frontend.h"
#include "macro_view.h"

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
  /// Refusals and compiler errors, ready to print.
  std::string diagnostics;
  /// Every file that was read, as absolute paths.
  Words files_read;
};

/// Parses the file, checks its graph functions and rewrites them.
ParseResult transpile_source(const ParseJob& job);

/// False when preprocessing shows that neither the file nor its headers name the attribute. Far quicker than parsing.
bool may_have_graph_functions(const ParseJob& job);

/// Whether the text spells the attribute in the usual way, if only in a comment.
inline bool mentions_graph_function(std::string_view text) {
  return text.find("graph::function") != std::string_view::npos;
}

/// What Clang has against these flags, or nothing.
std::string flag_errors(const Words& flags);

}  // namespace graphlift
