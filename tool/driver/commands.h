#pragma once

#include <filesystem>
#include <vector>

#include "driver/compile_command.h"
#include "support/terminal.h"

namespace graphlift {

enum class Format { text, json, sarif };

/// Which sources to read, how, and how to report on them.
struct Request {
  /// With none, the sources of `build`.
  std::vector<std::filesystem::path> paths;
  /// A folder with `compile_commands.json`, or empty.
  std::filesystem::path build;
  Words flags, excluded;
  /// How many sources to parse at a time; 0 for one on each core.
  unsigned jobs = 0;
  Colour colour = Colour::automatic;
  Format format = Format::text;
};

// These print their results and return the exit status, or throw `Misuse`.

int check(const Request& request, bool applies_fixes);
int transpile(const Request& request, const std::filesystem::path& output);
/// Without an id, lists them.
int explain(const std::string& id);

}  // namespace graphlift
