#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace graph::trace {

inline constexpr std::size_t kMaxCallDepth = 1000;

/// A twin that is running, and the line that it has reached.
struct Activation {
  const char* function;
  ir::Location location;
  std::uint64_t path;  ///< A hash of the calls that led to it.
};

/// Where in the user's source a trace is.
struct CallStack {
  Activation& innermost() { return activations.back(); }
  ir::Location& location() { return innermost().location; }
  /// The message between its file and line and the calls that led there.
  std::string located(const ir::Location& at, const std::string& message) const;
  /// One line for each of those.
  std::string callers() const;

  std::vector<Activation> activations;  ///< The first is the dispatch.
  std::uintptr_t first_frame;           ///< The twins' frames lie below it.
  bool is_noexcept = false;             ///< Whether one of them is.
};

}  // namespace graph::trace
