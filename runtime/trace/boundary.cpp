#include "trace/boundary.h"

#include <algorithm>

#include "operands/placement.h"
#include "trace/form.h"
#include "trace/trace.h"

namespace graph::trace {

void Boundary::note_placement(const Contents& contents) { placement = meet(placement, placement_of(contents)); }

std::optional<std::size_t> Boundary::anchor(const void* address) {
  const std::optional<Anchor> found =
      trace_.arrays.find_stand_in(address) ? trace_.arrays.anchor(address) : trace_.caller.anchor(address);
  if (!found) return std::nullopt;
  const auto position = static_cast<std::size_t>(std::ranges::find(anchors, *found) - anchors.begin());
  if (position == anchors.size()) anchors.push_back(*found);
  return position;
}

void Boundary::add_pending_writes(std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations) {
  for (const CellPtr& cell : written_leaves) {
    if (!cell->state.has_value() || !cell->leaf) continue;
    add_write(trace_, *cell->leaf, cell->state, trace_.caller.write_flag(*cell->leaf)->state, values, destinations);
  }
  trace_.moves.add_outcomes(values, destinations);
}

}  // namespace graph::trace
