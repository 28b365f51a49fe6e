#pragma once

#include <cstdint>

#include "graph/staging/control.hpp"
#include "trace/trace.h"

namespace graph::trace {

/// Builds a loop node whose body is `trip`, which repeats unless it leaves. `ends_by` is what the loop's condition
/// depends on, and `trip` keeps it up to date.
///
/// What the loop carries is found by tracing the body until the set of cells that it changes, and their types, settle.
/// Two passes are not enough: folding hides `if (n > 0) y += 1` in the first, while `n` is still a known 0.
///
/// If the first trip changes a tensor's type, and the body would have to branch on that, the trip is peeled.
void trace_loop_node(Trace& trace, std::uint64_t loop, const Origin& ends_by, staging::Code trip);

/// While one lives, loops do not start from what they carried in other contexts, where the types were different.
class LoopContext {
 public:
  LoopContext(Trace& trace, std::uint64_t distinction);
  LoopContext(const LoopContext&) = delete;
  LoopContext& operator=(const LoopContext&) = delete;
  ~LoopContext();

 private:
  Trace& trace_;
  bool is_nested_;
};

}  // namespace graph::trace
