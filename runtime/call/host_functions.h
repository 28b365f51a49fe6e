// Running the function of a `host_call` or a `host_value`.
#pragma once

#include <span>

#include "call/traced_call.h"

namespace graph::trace {

/// Runs the function, and throws if it wrote what the graph would not see it write.
void perform(const HostCall& call, std::span<const Array> values, std::span<Array> results, const TracedCall& traced,
             Signature& signature, std::span<const void* const> anchored, Handovers& handovers);

}  // namespace graph::trace
