// Runs a masked loop for many items in a few lanes. When enough lanes have finished, they take the next items.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "primitives/emitter.h"

namespace graph::batching {

/// Each value has a row for each item, or for each lane.
struct LoopState {
  ir::Value* mask;
  std::vector<ir::Value*> carries, invariants, exits;
};

/// Emits trips until no more than `fewest` lanes go on, and gives the state then. It makes the exits itself.
using Trips = std::function<LoopState(const LoopState& lanes, ir::Value* fewest)>;

/// Returns the items' exits. Those that the mask leaves out keep theirs.
std::vector<ir::Value*> emit_with_refill(autodiff::Emitter& emitter, const LoopState& items, std::int64_t lanes,
                                         const Trips& trips);

/// A mask with the axes that make it broadcast against such rows.
ops::Operand lined_up(ir::Value* mask, const ir::Value* rows);

}  // namespace graph::batching
