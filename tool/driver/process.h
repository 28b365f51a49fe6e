#pragma once

#include <optional>
#include <string>

#include "driver/compile_command.h"

namespace graphlift {

// These look for the program on PATH, and throw `Misuse` if it cannot be started.

/// Returns the exit status.
int run_program(const Words& command);

/// What the program prints, on both streams; nothing if it fails.
std::optional<std::string> output_of(const Words& command);

}  // namespace graphlift
