// While a run lasts, a move or swap of the caller's objects only copies values. When it has ended, in any way, the
// buffers follow, so that the caller finds its objects and its pointers into them as eager code leaves them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/staging/moves.hpp"

namespace graph::trace {

/// An object of the caller's that a run may move from or swap. Every exit of the graph gives its *outcome*.
struct Handover {
  static constexpr std::int32_t kUntouched = -1;

  std::size_t anchor;
  staging::Object object;  ///< Only its type counts.
  /// With this, an outcome of 1 means that it has been moved from.
  staging::Emptying empty = nullptr;
  /// With this, the outcome is the position of the handover whose buffers it should have.
  staging::Swapping swap = nullptr;
};

/// The anchored addresses follow the values that they refer to.
void hand_over(std::span<const Handover> handovers, std::span<const std::int32_t> outcomes,
               std::span<const void*> anchored);

}  // namespace graph::trace
