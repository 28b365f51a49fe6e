#pragma once

#include <exception>
#include <span>

#include "backends/backend.h"
#include "backends/jit/engine.h"
#include "backends/jit/slot.h"
#include "backends/jit/stack.h"

namespace graph::backends::jit {

/// What the functions of `abi.h` need of one run.
struct Run {
  const plan::Plan& plan;
  const NativeCode& code;
  Host& host;
  detail::BlockVector<Stack> stacks;
  std::span<const Slot> slots;
  /// Exceptions cannot pass through generated code, so one waits here while the run ends.
  std::exception_ptr failure{};
};

}  // namespace graph::backends::jit
