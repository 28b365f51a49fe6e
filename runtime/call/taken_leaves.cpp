#include "call/taken_leaves.h"

#include <algorithm>

#include "ir/sizes.h"

namespace graph::trace {

namespace {

using ir::Op;

/// Smaller ones are copied as soon as they are taken.
constexpr std::int64_t kLeastTakenElements = 1024;

bool writes(std::span<const ir::Destination> destinations, std::size_t leaf) {
  return std::ranges::any_of(destinations,
                             [&](const ir::Destination& each) { return each.leaf == leaf && !each.is_outcome; });
}

/// Has each check and host call that does not write the leaf write its input. Returns false if that would be wrong.
bool put_back_on_every_exit(ir::Graph& graph, std::size_t leaf, ir::Value* input) {
  std::vector<ir::Node*> silent;
  bool is_stored_early = false;
  ir::for_each_node(graph.body, [&](ir::Node& node) {
    const bool has_it = writes(node.effect.destinations, leaf);
    if (!has_it && (node.op == Op::check || node.op == Op::host_call)) silent.push_back(&node);
    is_stored_early = is_stored_early || (has_it && node.op == Op::store);
  });
  // After such a store, a node that does not write the leaf no longer means that it is unchanged.
  if (is_stored_early) return false;
  for (ir::Node* node : silent) {
    node->operands.push_back(input);
    node->effect.destinations.push_back({.leaf = leaf, .is_unchanged = true});
  }
  return true;
}

}  // namespace

std::vector<std::size_t> take_written_lists(Trace& trace, std::span<const ir::Destination> at_finish) {
  std::vector<std::size_t> taken;
  for (const CellPtr& cell : trace.boundary.written_leaves) {
    const std::size_t leaf = cell->leaf.value();
    const bool is_input = cell->input && cell->input->contents.staged != nullptr;
    if (!trace.signature.leaves()[leaf].is_of_list || !is_input || !writes(at_finish, leaf)) continue;
    if (put_back_on_every_exit(*trace.graph, leaf, cell->input->contents.staged)) taken.push_back(leaf);
  }
  return taken;
}

void take_updated_tensors(ir::Graph& graph, TracedCall& call) {
  // A host call would be given a copy each time. The others can end a run without putting anything back.
  bool is_ruled_out = graph.stack_count > 0;
  std::vector<ir::Type> updated;
  ir::for_each_node(graph.body, [&](const ir::Node& node) {
    is_ruled_out = is_ruled_out || node.op == Op::host_call || node.op == Op::print || ir::has_open_type(node);
    if (ir::changes_operand(node.op)) updated.push_back(node.result()->type);
  });
  if (is_ruled_out) return;
  for (std::size_t position = 0; position < call.input_leaves.size(); ++position) {
    ir::Value* input = graph.body.arguments[position];
    const std::size_t leaf = call.input_leaves[position];
    if (ir::is_open(input->type) || input->type.shape.elements() < kLeastTakenElements) continue;
    const auto is_like_input = [&](const ir::Type& type) {
      return type.dtype == input->type.dtype && type.shape.elements() == input->type.shape.elements();
    };
    if (!writes(call.destinations, leaf) || std::ranges::none_of(updated, is_like_input)) continue;
    if (!put_back_on_every_exit(graph, leaf, input)) continue;
    call.taken_leaves.push_back(leaf);
    graph.own_inputs.push_back(position);
  }
}

}  // namespace graph::trace
