#include "trace/traced_call.h"

#include <algorithm>
#include <utility>

#include "grad/pullback.h"
#include "graph/error.hpp"
#include "ir/verifier.h"
#include "passes/optimise.h"
#include "profile/turn.h"
#include "tensor/placement.h"
#include "trace/layout.h"
#include "trace/log.h"
#include "trace/scope.h"
#include "trace/taken_leaves.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

void add_root(Trace& trace, const staging::Root& root) {
  const std::size_t first_leaf = trace.signature.leaves().size();
  trace.signature.add(root.object);
  trace.add_root(root, first_leaf);
}

void add_finish(Trace& trace, TracedCall& call) {
  for (const CellPtr& cell : trace.written_leaves) require_one_type(trace, cell->state);
  ir::Node* finish = trace.graph->make_node(ir::Op::finish, {}, trace.location());
  for (const Contents& value : trace.result_values) finish->operands.push_back(trace.value_in(*trace.region, value));
  trace.add_pending_writes(finish->operands, call.destinations);
  for (const ir::Value* result : finish->operands) trace.graph->result_types.push_back(result->type);
  call.result_count = finish->operands.size();
  Trace::append(*trace.region, finish);
}

void note_sizes(const Signature& signature, const Pins& pins, TracedCall& call) {
  for (std::size_t leaf = 0; leaf < signature.leaves().size(); ++leaf) {
    call.shapes_in_key.emplace_back(signature.leaves()[leaf].sizes_at, signature.keyed_shape(leaf).size());
  }
  const auto position = [&](const OpenSize& size) { return signature.leaves()[size.leaf].sizes_at + size.axis; };
  for (const OpenSize& size : pins.open_sizes) {
    // They were chosen from other traces, which may have reached other globals.
    const bool exists = size.leaf < signature.leaves().size() && size.axis < signature.keyed_shape(size.leaf).size();
    if (exists) call.open_sizes.push_back(size);
  }
  std::ranges::sort(call.open_sizes, {}, position);
  for (const OpenSize& size : call.open_sizes) {
    const auto first = std::ranges::find_if(call.open_sizes, [&](const OpenSize& other) {
      return other.group == size.group && signature.key()[position(other)] == signature.key()[position(size)];
    });
    call.open_in_key.emplace_back(position(size), position(*first));
  }
}

std::unique_ptr<ir::Graph> attempt(const staging::Definition& function, std::span<const staging::Root> arguments,
                                   Twin twin, Signature& signature, Pins& pins, TracedCall& call) {
  signature.truncate({});
  Trace trace(function, signature, pins);
  for (const staging::Root& argument : arguments) add_root(trace, argument);
  call.argument_key_size = signature.key().size();
  try {
    twin();
    trace.throw_deferred();
    call.emptied = trace.moves.finish();
    add_finish(trace, call);
  } catch (const PathEnded&) {
    trace.throw_deferred();
    Trace::append(*trace.region, trace.graph->make_node(ir::Op::unreachable, {}, trace.location()));
  }
  std::vector<ir::Node*>& nodes = trace.graph->body.nodes;
  nodes.insert(nodes.begin(), trace.sizes.prologue().begin(), trace.sizes.prologue().end());
  call.taken_leaves = take_written_lists(trace, call.destinations);
  note_sizes(signature, pins, call);
  call.key.assign(signature.key().begin(), signature.key().end());
  call.globals = std::move(trace.globals);
  call.creations = std::move(trace.creations);
  call.anchors = std::move(trace.anchors);
  call.host_calls = std::move(trace.host_calls);
  call.device = detail::devices_in_use() ? device_of(trace.home) : cpu;
  call.result = std::move(trace.result);
  for (const CellPtr& cell : trace.written_leaves) call.written_leaves.push_back(cell->leaf.value_or(0));
  call.guards = std::move(trace.guards);
  call.input_leaves = std::move(trace.input_leaves);
  return std::move(trace.graph);
}

bool stores_early(const ir::Graph& graph) {
  bool stores = false;
  ir::for_each_node(graph.body, [&](const ir::Node& node) { stores = stores || node.op == ir::Op::store; });
  return stores;
}

/// Each call that makes an object makes its variables anew. Where the traced one shared a variable instead, the keys
/// then differ.
Copy with_new_variables(const Copy& traced) {
  Copy made = traced.duplicate();
  for (const Variable* variable : Layout(made.object()).variables) {
    *const_cast<Variable*>(variable) = detail::VariableAccess::blank();
  }
  return made;
}

}  // namespace

bool TracedCall::admits(std::span<const std::uint64_t> start) const {
  if (start.size() > key.size()) return false;
  const auto agrees = [&](std::size_t from, std::size_t to) {
    return std::equal(start.data() + from, start.data() + to, key.data() + from);
  };
  std::size_t checked = 0;
  for (const auto& [position, first_of_group] : open_in_key) {
    if (position >= start.size()) break;
    if (!agrees(checked, position) || start[position] != start[first_of_group]) return false;
    checked = position + 1;
  }
  return agrees(checked, start.size());
}

bool TracedCall::serves(Signature& signature) const {
  if (signature.key().size() != argument_key_size) return false;
  if (globals.empty() && creations.empty() && anchors.empty() && open_in_key.empty()) {
    // A key is a few words, for which a call of `memcmp` takes longer.
    std::uint64_t difference = 0;
    for (std::size_t i = 0; i < argument_key_size; ++i) difference |= key[i] ^ signature.key()[i];
    return difference == 0 && (guards.empty() || !guards.violation(signature.leaves()));
  }
  if (!admits(signature.key())) return false;
  std::size_t added = 0;
  const auto add_globals = [&](std::size_t count) {
    for (; added < count; ++added) signature.add(globals[added].object);
  };
  for (const Creation& creation : creations) {
    add_globals(creation.globals_before);
    if (!admits(signature.key())) return false;
    const void* holder = signature.resolve(creation.holder);
    if (holder == nullptr) return false;
    signature.fill(const_cast<void*>(holder), creation.filling, with_new_variables(creation.value).address());
  }
  add_globals(globals.size());
  const auto resolves = [&](const Anchor& anchor) { return signature.resolve(anchor) != nullptr; };
  const bool has_more = signature.key().size() > argument_key_size;
  return signature.key().size() == key.size() && (!has_more || admits(signature.key())) &&
         std::ranges::all_of(anchors, resolves) && !guards.violation(signature.leaves());
}

std::unique_ptr<ir::Graph> trace_graph(const staging::Definition& function, std::span<const staging::Root> arguments,
                                       Twin twin, Signature& signature, Pins& pins, TracedCall& call) {
  while (true) {
    try {
      return attempt(function, arguments, twin, signature, pins, call);
    } catch (const Restart&) {
      call = {};
    } catch (const Error&) {
      // Sizes that nobody asked to leave open must not turn into an error.
      if (!pins.fix_sizes([](const OpenSize&) { return true; })) throw;
      call = {};
    }
  }
}

std::shared_ptr<const TracedCall> trace_call(const staging::Definition& function,
                                             std::span<const staging::Root> arguments, Twin twin, Signature& signature,
                                             Pins& pins, backends::Backend* backend) {
  auto call = std::make_shared<TracedCall>();
  std::unique_ptr<ir::Graph> graph = trace_graph(function, arguments, twin, signature, pins, *call);
  call->nodes = ir::count_nodes(graph->body);
  log_graph("as traced", *graph);
  ir::verify(*graph);
  if (auto* turn = staging::Visit::Turn::of(function); turn != nullptr && turn->wants_rehearsal()) {
    std::vector<Array> inputs;
    for (const std::size_t leaf : call->input_leaves) inputs.push_back(signature.leaves()[leaf].contents());
    turn->rehearse(*graph, inputs);
  }
  if (call->globals.empty() && call->creations.empty() && call->anchors.empty() && call->host_calls.empty()) {
    call->flat = FlatArguments::of(signature);
  }
  if (backend == nullptr) backend = &backends::backend_for(call->device);
  call->backend = backend->name();
  if (std::ranges::any_of(graph->result_types, autodiff::can_have_slope)) {
    call->pullback = std::make_shared<const autodiff::Pullback>(*graph, *backend);
  }
  if (backend->changes_own_inputs()) take_updated_tensors(*graph, *call);
  call->only_reads_inputs = call->host_calls.empty() && call->taken_leaves.empty() && !stores_early(*graph);
  passes::optimise(*graph);
  log_graph("after the passes", *graph);
  const std::vector<ir::Type> result_types = graph->result_types;
  call->executable = backend->compile(std::move(graph));
  call->direct = DirectCall::of(*call, result_types);
  return call;
}

}  // namespace graph::trace

namespace graph::staging {

void reach(const Root& global) {
  trace::Trace& trace = trace::Trace::current();
  const auto is_same = [&](const Root& known) {
    return known.object.address == global.object.address && known.object.walk_at == global.object.walk_at;
  };
  if (std::ranges::any_of(trace.globals, is_same)) return;
  trace.globals.push_back(global);
  trace::add_root(trace, global);
}

void set_result(const Copyable& result) {
  trace::Trace& trace = trace::Trace::current();
  trace.result.emplace(trace, result, "the result", trace.result_values);
}

}  // namespace graph::staging
