#include "trace/traced_call.h"

#include <algorithm>
#include <utility>

#include "grad/pullback.h"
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
  for (const Contents& value : trace.result_values) finish->operands.push_back(trace.value_in(*trace.region, value));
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
    twin();
    trace.throw_deferred();
    add_finish(trace, call);
  } catch (const PathEnded&) {
    trace.throw_deferred();
    Trace::append(*trace.region, trace.graph->make_node(ir::Op::unreachable, {}, trace.location()));
  }
  call.key.assign(signature.key().begin(), signature.key().end());
  call.globals = std::move(trace.globals);
  call.creations = std::move(trace.creations);
  call.anchors = std::move(trace.anchors);
  call.host_calls = std::move(trace.host_calls);
  call.result = std::move(trace.result);
  for (const CellPtr& cell : trace.written_leaves) call.written_leaves.push_back(cell->leaf.value_or(0));
  call.guards = std::move(trace.guards);
  call.input_leaves = std::move(trace.input_leaves);
  return std::move(trace.graph);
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

bool TracedCall::serves(Signature& signature) const {
  if (!std::ranges::equal(std::span(key).first(argument_key_size), signature.key())) return false;
  std::size_t added = 0;
  const auto add_globals = [&](std::size_t count) {
    for (; added < count; ++added) signature.add(globals[added].object);
  };
  for (const Creation& creation : creations) {
    add_globals(creation.globals_before);
    if (std::ranges::mismatch(signature.key(), key).in1 != signature.key().end()) return false;
    const void* holder = signature.resolve(creation.holder);
    if (holder == nullptr) return false;
    signature.fill(const_cast<void*>(holder), creation.filling, with_new_variables(creation.value).address());
  }
  add_globals(globals.size());
  const auto resolves = [&](const Anchor& anchor) { return signature.resolve(anchor) != nullptr; };
  return std::ranges::equal(key, signature.key()) && std::ranges::all_of(anchors, resolves) &&
         !guards.violation(signature.leaves());
}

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
  log_graph("as traced", *graph);
  ir::verify(*graph);
  if (std::ranges::any_of(graph->result_types, autodiff::can_have_slope)) {
    call->pullback = std::make_shared<const autodiff::Pullback>(*graph, backend);
  }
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

void set_result(const Copyable& result) {
  trace::Trace& trace = trace::Trace::current();
  trace.result.emplace(trace, result, "the result", trace.result_values);
}

}  // namespace graph::staging
