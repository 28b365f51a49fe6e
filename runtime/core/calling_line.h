// Eager ops are not told their line, so that a call costs nothing for it. This finds it afterwards.
#pragma once

#include <optional>
#include <string>

namespace graph::detail {

/// `file:line` of the innermost call on this thread's stack that is neither GraphLift's nor the standard library's.
/// Empty without debug information for it, or without binutils' `addr2line`. It is slow, and meant for errors.
std::optional<std::string> calling_line();

}  // namespace graph::detail
