#include "trace/taken_lists.h"

#include <algorithm>

namespace graph::trace {

namespace {

bool writes(std::span<const ir::Destination> destinations, std::size_t leaf) {
  return std::ranges::find(destinations, leaf, &ir::Destination::leaf) != destinations.end();
}

}  // namespace

std::vector<std::size_t> take_written_lists(Trace& trace, std::span<const ir::Destination> at_finish) {
  std::vector<std::size_t> taken;
  for (const CellPtr& cell : trace.written_leaves) {
    const std::size_t leaf = cell->leaf.value();
    const bool is_input = cell->input && cell->input->contents.staged != nullptr;
    if (!trace.signature.leaves()[leaf].is_of_list || !is_input || !writes(at_finish, leaf)) continue;
    std::vector<ir::Node*> silent;
    bool is_stored_early = false;
    ir::for_each_node(trace.graph->body, [&](ir::Node& node) {
      const bool has_it = writes(node.effect.destinations, leaf);
      if (!has_it && (node.op == ir::Op::check || node.op == ir::Op::host_call)) silent.push_back(&node);
      is_stored_early = is_stored_early || (has_it && node.op == ir::Op::store);
    });
    // After such a store, a node that does not write the list no longer means that it is unchanged.
    if (is_stored_early) continue;
    for (ir::Node* node : silent) {
      node->operands.push_back(cell->input->contents.staged);
      node->effect.destinations.push_back({leaf, traits_of(cell->input->contents)});
    }
    taken.push_back(leaf);
  }
  return taken;
}

}  // namespace graph::trace
