#pragma once

#include <filesystem>
#include <vector>

#include "compile_command.h"

namespace graphlift {

/// Which sources to read, and with which flags.
struct Request {
  std::vector<std::filesystem::path> paths;
  /// A folder with `compile_commands.json`, or empty.
  std::filesystem::path build;
  Words flags;
};

// These print their diagnostics and return the exit status, or throw `Misuse`.

int check(const Request& request);
int transpile(const Request& request, const std::filesystem::path& output);

}  // namespace graphlift
