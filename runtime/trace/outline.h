#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "trace/traced_call.h"

namespace graph::trace {

/// Why a trace does not serve a call.
struct Mismatch {
  std::string root;  ///< The name of the argument or global.
  std::string how;
  bool is_of_value = false;  ///< Of a number's value, and not of a type or structure.
};

/// The call that a trace was made for, in terms that a message can quote.
class Outline {
 public:
  Outline(const TracedCall& traced, std::span<const staging::Root> arguments);

  /// `traced` is the trace that this outlines. It must not serve the arguments.
  Mismatch mismatch_with(const TracedCall& traced, std::span<const staging::Root> arguments) const;

 private:
  std::size_t leaf_that_breaks(const Guards& guards, std::span<const Leaf> leaves) const;

  std::vector<std::string> facts_;      ///< One for each step of a walk over the arguments and globals.
  std::vector<std::uint64_t> numbers_;  ///< The bytes of each leaf that is a number.
};

}  // namespace graph::trace
