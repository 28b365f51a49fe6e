// Rewrites the nodes of one item so that they run many at once. What all items share stays as it is. Where their paths
// part, a *mask* says which take each one: an arm that none takes is skipped, and a loop ends with its last item.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "primitives/emitter.h"

namespace graph::batching {

using autodiff::Emitter;
using autodiff::Nodes;

/// The items' own errors need them run one by one, in order.
struct Failures {
  ir::Node* label;  ///< Left as soon as any item fails a check.
  /// Emits such a run. A later item's loop might never end, and so hide an earlier item's error.
  std::function<void()> look_for_one;
};

struct Batch {
  ir::Dim items;
  std::vector<ir::Value*> rows;    ///< What the nodes use for one item,
  std::vector<ir::Value*> wholes;  ///< and the same for all, along a first axis.
  const Failures* failures = nullptr;
  /// If not 0, the outermost masked loops run in so many lanes, which `batching/refill.h` keeps busy.
  std::int64_t lanes = 0;
  bool has_own_rules = false;  ///< As `Divergence` takes it.
};

/// Emits the nodes, which it takes over, and returns the outputs of all items. Throws `Error` for what cannot be
/// batched: an effect or a size that differs between items, or a stack under a mask.
std::vector<ir::Value*> emit_batched(Emitter& emitter, const Nodes& nodes, const Batch& batch,
                                     std::span<ir::Value* const> outputs);

}  // namespace graph::batching
