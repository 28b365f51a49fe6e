#include "trace/traced_call.h"

#include <algorithm>
#include <utility>

#include "ir/verifier.h"
#include "passes/optimise.h"
#include "trace/layout.h"
#include "trace/log.h"
#include "trace/scope.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

void add_root(Trace& trace, const staging::Root& root) {
  const std::size_t first_leaf = trace.signature.leaves().size();
  trace.signature.add(root.object);
  trace.add_root(root, first_leaf);
}

void add_finish(Trace& trace, TracedCall& call) {
  ir::Node* finish = trace.graph->make_node(ir::Op::finish, {}, trace.location());
  for (const State& result : trace.results) {
    const bool has_value = result.kind == State::Kind::value;
    call.result_leaves.push_back(has_value ? std::optional(result.contents.weak) : std::nullopt);
    if (has_value) finish->operands.push_back(trace.value_in(*trace.region, result.contents));
  }
  trace.add_pending_writes(finish->operands, call.destinations);
  for (const ir::Value* result : finish->operands) trace.graph->result_types.push_back(result->type);
  call.result_count = finish->operands.size();
  Trace::append(*trace.region, finish);
}

std::unique_ptr<ir::Graph> attempt(const staging::Definition& function, std::span<const staging::Root> arguments,
                                   Twin twin, Signature& signature, Pins& pins, TracedCall& call) {
  signature.truncate({});
  Trace trace(function, signature, pins);
  for (const staging::Root& argument : arguments) add_root(trace, argument);
  call.argument_key_size = signature.key().size();
  try {
    call.prototype = twin();
    trace.throw_deferred();
    add_finish(trace, call);
  } catch (const PathEnded&) {
    trace.throw_deferred();
    Trace::append(*trace.region, trace.graph->make_node(ir::Op::unreachable, {}, trace.location()));
  }
  call.key.assign(signature.key().begin(), signature.key().end());
  call.globals = std::move(trace.globals);
  call.guards = std::move(trace.guards);
  call.input_leaves = std::move(trace.input_leaves);
  return std::move(trace.graph);
}

}  // namespace

std::shared_ptr<const TracedCall> trace_call(const staging::Definition& function,
                                             std::span<const staging::Root> arguments, Twin twin, Signature& signature,
                                             backends::Backend& backend) {
  auto call = std::make_shared<TracedCall>();
  Pins pins;
  std::unique_ptr<ir::Graph> graph;
  while (!graph) {
    try {
      graph = attempt(function, arguments, twin, signature, pins, *call);
    } catch (const Restart&) {
      *call = {};
    }
  }
  call->nodes = ir::count_nodes(graph->body);
  ir::verify(*graph);
  log_graph("as traced", *graph);
  passes::optimise(*graph);
  log_graph("after the passes", *graph);
  call->executable = backend.compile(std::move(graph));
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

void set_result(Object result) {
  trace::Trace& trace = trace::Trace::current();
  for (const trace::Leaf& leaf : trace::Layout(result).leaves) {
    trace.results.push_back(trace.state_at(leaf));
    if (trace.results.back().kind == trace::State::Kind::poisoned) trace.usable(trace.results.back(), "");
  }
}

}  // namespace graph::staging
