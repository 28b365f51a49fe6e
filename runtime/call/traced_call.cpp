#include "call/traced_call.h"

#include <algorithm>
#include <utility>

#include "call/log.h"
#include "call/taken_leaves.h"
#include "graph/error.hpp"
#include "ir/collective.h"
#include "ir/verifier.h"
#include "operands/placement.h"
#include "passes/optimise.h"
#include "profile/profiled_call.h"
#include "trace/control/scope.h"
#include "trace/trace.h"
#include "transforms/pullback.h"

namespace graph::trace {
namespace {

void add_finish(Trace& trace, TracedCall& call) {
  for (const CellPtr& cell : trace.boundary.written_leaves) require_one_type(trace, cell->state);
  ir::Node* finish = trace.graph->make_node(ir::Op::finish, {}, trace.location());
  for (const Contents& value : trace.boundary.result_values)
    finish->operands.push_back(trace.value_in(*trace.region, value));
  trace.boundary.add_pending_writes(finish->operands, call.destinations);
  for (const ir::Value* result : finish->operands) trace.graph->result_types.push_back(result->type);
  call.result_count = finish->operands.size();
  Trace::append(*trace.region, finish);
}

std::unique_ptr<ir::Graph> attempt(const staging::Definition& function, std::span<const staging::Root> arguments,
                                   Twin twin, Signature& signature, Specialisations& specialisations,
                                   TracedCall& call) {
  signature.clear();
  specialisations.watch.start_attempt();
  const bool is_under_gradient = ops::interceptor != nullptr;
  Trace trace(function, signature, specialisations);
  for (const staging::Root& argument : arguments) trace.caller.add_argument(argument);
  trace.sizes.note_arguments(arguments);
  try {
    twin();
    trace.throw_deferred();
    trace.moves.require_whole_moves();
    add_finish(trace, call);
  } catch (const PathEnded&) {
    trace.throw_deferred();
    Trace::append(*trace.region, trace.graph->make_node(ir::Op::unreachable, {}, trace.location()));
  }
  call.device = detail::devices_in_use() ? device_of(trace.boundary.placement) : cpu;
  trace.arrays.memory.finish(call.device);
  call.bars_gradients = trace.arrays.memory.bars_gradients();
  if (call.bars_gradients && is_under_gradient) trace.arrays.memory.give_up();
  std::vector<ir::Node*>& nodes = trace.graph->body.nodes;
  nodes.insert(nodes.begin(), trace.sizes.prologue().begin(), trace.sizes.prologue().end());
  call.taken_leaves = take_written_lists(trace, call.destinations);
  call.open_sizes = trace.sizes.left_open();
  call.footprint = trace.caller.finish();
  call.globals = std::move(trace.boundary.globals);
  call.anchors = std::move(trace.boundary.anchors);
  call.handovers = std::move(trace.moves.handovers);
  call.host_calls = std::move(trace.boundary.host_calls);
  call.result = std::move(trace.boundary.result);
  for (const CellPtr& cell : trace.boundary.written_leaves) call.written_leaves.push_back(cell->leaf.value_or(0));
  call.guards = std::move(trace.guards);
  call.input_leaves = std::move(trace.boundary.input_leaves);
  return std::move(trace.graph);
}

bool has_op(const ir::Graph& graph, ir::Op op) {
  bool found = false;
  ir::for_each_node(graph.body, [&](const ir::Node& node) { found = found || node.op == op; });
  return found;
}

std::unique_ptr<ir::Graph> attempt_until_settled(const staging::Definition& function,
                                                 std::span<const staging::Root> arguments, Twin twin,
                                                 Signature& signature, Specialisations& specialisations,
                                                 TracedCall& call) {
  while (true) {
    try {
      return attempt(function, arguments, twin, signature, specialisations, call);
    } catch (const Restart&) {
      call = {};
    } catch (const Error& error) {
      if (!specialisations.fix_sizes_after(error) && !specialisations.fallbacks.stage_less()) {
        if (specialisations.inner_sizes_error) throw Error(*specialisations.inner_sizes_error);
        throw;
      }
      call = {};
    }
  }
}

}  // namespace

std::unique_ptr<ir::Graph> trace_graph(const staging::Definition& function, std::span<const staging::Root> arguments,
                                       Twin twin, Signature& signature, Specialisations& specialisations,
                                       TracedCall& call) {
  Specialisations at_start = specialisations;
  try {
    return attempt_until_settled(function, arguments, twin, signature, specialisations, call);
  } catch (const Error& first) {
    // A window's bound is fixed only for speed. Staged, it fails only if a run reaches it.
    if (!specialisations.bounds.fixes_any() || specialisations.is_for_saved_graph) throw;
    specialisations = std::move(at_start);
    specialisations.bounds.stage_all();
    try {
      return attempt_until_settled(function, arguments, twin, signature, specialisations, call = {});
    } catch (const Error&) {
      throw first;
    }
  }
}

std::shared_ptr<const TracedCall> trace_call(const staging::Definition& function,
                                             std::span<const staging::Root> arguments, Twin twin, Signature& signature,
                                             Specialisations& specialisations, backends::Backend* backend) {
  auto call = std::make_shared<TracedCall>();
  std::unique_ptr<ir::Graph> graph = trace_graph(function, arguments, twin, signature, specialisations, *call);
  const std::size_t values = graph->value_count();
  call->nodes = ir::count_nodes(graph->body);
  log_graph("as traced", *graph);
  ir::verify(*graph);
  if (auto* profiled = staging::Visit::ProfiledCall::of(function); profiled != nullptr && profiled->wants_rehearsal()) {
    std::vector<Array> inputs;
    for (const std::size_t leaf : call->input_leaves) inputs.push_back(signature.leaves()[leaf].contents());
    profiled->rehearse(*graph, inputs);
  }
  if (call->anchors.empty()) call->flat = FlatArguments::of(call->footprint, arguments.size());
  if (backend == nullptr) backend = &backends::backend_for(call->device);
  call->backend = backend->name();
  if (std::ranges::any_of(graph->result_types, autodiff::can_have_cotangent) || ir::has_collective(graph->body)) {
    call->pullback = std::make_shared<const autodiff::Pullback>(*graph, *backend);
  }
  call->is_list_step = !call->taken_leaves.empty() && !has_op(*graph, ir::Op::loop);
  if (backend->changes_own_inputs()) take_updated_tensors(*graph, *call);
  call->only_reads_inputs = call->host_calls.empty() && call->taken_leaves.empty() && !has_op(*graph, ir::Op::store);
  passes::optimise(*graph);
  log_graph("after the passes", *graph);
  const std::vector<ir::Type> result_types = graph->result_types;
  call->executable = backend->compile(std::move(graph));
  specialisations.watch.note_compiled(values);
  call->direct = DirectCall::of(*call, result_types);
  return call;
}

}  // namespace graph::trace

namespace graph::staging {

void set_result(const Copyable& result) {
  trace::Trace& trace = trace::Trace::current();
  trace.boundary.result.emplace(trace, result, "the result", trace.boundary.result_values);
  trace.moves.note_result(result.object);
}

}  // namespace graph::staging
