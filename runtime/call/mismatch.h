#pragma once

#include <span>
#include <string>

#include "call/traced_call.h"

namespace graph::trace {

/// Why a trace does not serve a call.
struct Mismatch {
  std::string root;  ///< The name of the argument or global.
  std::string how;
  bool is_of_value = false;  ///< Of a number's value, and not of a type or structure.
};

Mismatch find_mismatch(const TracedCall& traced, std::span<const staging::Root> arguments, const SizeHistory& history);

}  // namespace graph::trace
