#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "primitives/emitter.h"

namespace graph::batching {

/// Emits what one item's graph gives for each row of the `wholes`, its first inputs; `shared` are the others. Gives
/// nothing, and emits nothing, for an item with effects or one that cannot be batched. Small items that loop are left
/// to `batching/run_ahead.h` as a plain loop, unless the graph `needs_masks`.
std::optional<std::vector<ir::Value*>> emit_items(autodiff::Emitter& emitter, const ir::Graph& item,
                                                  std::span<ir::Value* const> wholes,
                                                  std::span<ir::Value* const> shared, ir::Dim items, bool needs_masks);

/// A loop that fills the first `count` of so many rows, which is at least one.
std::vector<ir::Value*> emit_rows(autodiff::Emitter& emitter, std::span<const ir::Type> types, ir::Dim rows,
                                  const ops::Operand& count,
                                  const std::function<std::vector<ir::Value*>(const ops::Operand& row)>& compute);

std::vector<ir::Value*> rows_at(autodiff::Emitter& emitter, std::span<ir::Value* const> wholes,
                                const ops::Operand& position);

}  // namespace graph::batching
