#pragma once

#include <optional>
#include <span>
#include <vector>

#include "primitives/emitter.h"

namespace graph::batching {

/// Emits what one item's graph gives for each row of the `wholes`, its first inputs; `shared` are the others. Gives
/// nothing, and emits nothing, where the items must run one by one or would gain nothing.
std::optional<std::vector<ir::Value*>> emit_items_together(autodiff::Emitter& emitter, const ir::Graph& item,
                                                           std::span<ir::Value* const> wholes,
                                                           std::span<ir::Value* const> shared, ir::Dim items);

}  // namespace graph::batching
