// `host_call`, `host_value`, `trace_time`, and exceptions that a run makes.
#include "trace/host_call.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "core/raise.h"
#include "graph/error.hpp"
#include "operands/sizes.h"
#include "trace/arrays/texts.h"
#include "trace/control/branches.h"
#include "trace/control/scope.h"
#include "trace/hash.h"
#include "trace/objects/layout.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

std::uintptr_t offset_in(const staging::Copyable& whole, const staging::Capture& capture) {
  return number_of(capture.source.object.address) - number_of(whole.object.address);
}

/// The local that is captured, or that the capture is part of.
const staging::Copyable& local_of(const Trace& trace, const staging::Capture& capture) {
  const staging::Copyable* source = &capture.source;
  for (auto holder = trace.locals.begin(); source->copy == nullptr && holder != trace.locals.end(); ++holder) {
    if (offset_in(holder->held, capture) < holder->held.object.size) source = &holder->held;
  }
  return *source;
}

HostCall::Local local_capture(Trace& trace, const staging::Capture& capture, std::vector<Contents>& values,
                              const char* op) {
  const staging::Copyable* source = &local_of(trace, capture);
  if (source->copy == nullptr) {
    detail::raise(op, ": its function uses '", capture.name, "', which refers to a local that cannot be copied for ",
                  "each run; pass the tensors that it needs as arguments of ", op);
  }
  return {{trace, *source, capture.name, values},
          offset_in(*source, capture),
          trace.located(detail::concatenate(op, ": its function wrote the local '", capture.name,
                                            "', which the graph holds; let it write the caller's objects"))};
}

/// `values` gains those of the tensors, and then those of the locals.
HostCall bind_captures(Trace& trace, const staging::HostFunction& function, std::vector<Contents>& values,
                       std::span<const Tensor> tensors = {}, const char* op = "host_call") {
  HostCall call{function.run, {}};
  for (const Tensor& tensor : tensors) {
    const State state = trace.states.at({&tensor, std::nullopt});
    call.tensors.emplace_back(trace, trace.states.usable(state, ""), values);
  }
  for (const staging::Capture& capture : function.captures) {
    if (const std::optional<std::size_t> anchor = trace.boundary.anchor(capture.source.object.address)) {
      call.captures.emplace_back(*anchor);
    } else {
      call.captures.emplace_back(local_capture(trace, capture, values, op));
    }
  }
  const auto loop = std::ranges::find(trace.control.scopes, Scope::Kind::loop, &Scope::kind);
  call.time = loop != trace.control.scopes.end() ? (*loop)->opened : trace.memory.tick();
  call.changed_structure = trace.located(detail::concatenate(
      op,
      ": its function changed a size, text, pointer or optional that the graph function goes on to use; "
      "change it before or after the call"));
  call.wrote_state = trace.located(detail::concatenate(
      op, ": its function wrote a tensor or number that the graph function uses; write it in the graph function"));
  return call;
}

[[noreturn]] void resume_exception() {
  staging::fail([] {
    const std::exception_ptr exception = std::move(exceptions_under_way.back());
    exceptions_under_way.pop_back();
    std::rethrow_exception(exception);
  });
}

/// Adds the node, with results like the models, and the path on which destructors follow an exception of its function.
std::vector<Tensor> add_call(Trace& trace, HostCall call, std::span<const Contents> values,
                             std::span<const Contents> models = {}) {
  const bool has_destructors = call.awaits_destructors = !trace.control.cleanups.empty();
  trace.add_host_call(std::move(call), values);
  ir::Node& node = *trace.region->nodes.back();
  std::vector<Tensor> results;
  for (const Contents& model : models) {
    ir::Value* value = trace.graph->add_result(node, ops::type(model));
    if (ir::is_open(value->type)) trace.graph->set_dims(*value, ops::shape(model));
    results.push_back(detail::make_tensor(detail::beside({{}, value}, model)));
  }
  if (!has_destructors) return results;
  const Scalar has_thrown{staging::number_type<bool>(), 0, trace.graph->add_result(node, {boolean, {}}), kTensorOrigin};
  branch(trace, has_thrown, []() -> bool { resume_exception(); }, [] { return false; });
  return results;
}

/// The operand runs on the host, so the destructors that follow it cannot see what it writes.
[[noreturn]] void add_throw(Trace& trace, const staging::HostFunction& function, HostCall call,
                            std::span<const Contents> values) {
  const std::string wrote = trace.located(
      "the operand of this throw wrote something that the graph function still needs, since destructors follow; "
      "compute that value before the throw");
  call.makes_exception = true;
  call.awaits_destructors = !trace.control.cleanups.empty();
  call.changed_structure = call.wrote_state = wrote;
  const std::size_t position = trace.boundary.host_calls.size();
  for (auto& capture : call.captures) {
    if (auto* local = std::get_if<HostCall::Local>(&capture)) local->written.clear();
  }
  trace.add_host_call(std::move(call), values);

  std::vector<std::vector<const void*>> parts;
  for (const staging::Capture& capture : function.captures) {
    std::vector<const void*>& addresses = parts.emplace_back();
    if (trace.control.cleanups.empty() || trace.caller.has(capture.source.object.address)) continue;
    const Layout layout(local_of(trace, capture).object);
    addresses = layout.nodes;
    for (const Leaf& leaf : layout.leaves) addresses.push_back(leaf.address);
  }
  const std::size_t first_read = trace.control.reads_while_unwinding.size();
  const auto protect_what_was_read = [&] {
    --trace.control.unwindings;
    const auto read = std::span(trace.control.reads_while_unwinding).subspan(first_read);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (std::ranges::find_first_of(read, parts[i]) == read.end()) continue;
      std::get<HostCall::Local>(trace.boundary.host_calls[position].captures[i]).written = wrote;
    }
  };
  ++trace.control.unwindings;
  try {
    resume_exception();
  } catch (...) {
    protect_what_was_read();
    throw;
  }
}

/// Writes the known values of a local's numbers into its bytes.
void show_known_numbers(Trace& trace, const staging::Object& local) {
  if (trace.caller.has(local.address)) return;
  const Layout layout(local);
  for (const Leaf& number : layout.numbers) {
    if (layout.is_flag(number.address)) continue;
    const CellPtr cell = trace.memory.find(number.address);
    if (cell && !cell->leaf && cell->state.contents.array) number.overwrite(cell->state.contents.array);
  }
}

}  // namespace

thread_local std::vector<std::exception_ptr> exceptions_under_way;

}  // namespace graph::trace

namespace graph::staging {

void host_call(const HostFunction& function, std::initializer_list<Tensor> tensors) {
  trace::Trace& trace = trace::Trace::current();
  std::vector<detail::Contents> values;
  trace.throw_deferred();
  trace.moves.require_whole_moves();
  trace::HostCall call = trace::bind_captures(trace, function, values, tensors);
  trace::add_call(trace, std::move(call), values);
}

bool assign_for_caller(const void* target, const HostFunction& assignment) {
  trace::Trace& trace = trace::Trace::current();
  if (!trace.caller.has(target)) return false;
  for (const Capture& each : assignment.captures) {
    if (!trace.caller.has(each.source.object.address))
      detail::raise("this gives a shared_ptr of the caller's the value of a local one; return what it needs instead");
    trace.caller.follow(each.source.object.address);
  }
  host_call(assignment, {});
  trace::HostCall& call = trace.boundary.host_calls.back();
  call.changed_structure = call.wrote_state = trace.located(
      "this changes a shared_ptr that the graph function goes on to use; use the pointer that it was given instead");
  return true;
}

std::vector<Tensor> host_results(const std::vector<Tensor>& like, const HostFunction& function,
                                 const std::vector<Tensor>& tensors) {
  trace::Trace& trace = trace::Trace::current();
  std::vector<detail::Contents> models, values;
  for (const Tensor& each : like) models.push_back(detail::read(each, "host_value"));
  trace.moves.require_whole_moves();
  trace::HostCall call = trace::bind_captures(trace, function, values, tensors, "host_value");
  call.place = detail::concatenate(trace.location().file, ':', trace.location().line, ": ");
  call.callers = trace.calls.callers();
  for (std::size_t i = 0; i < like.size(); ++i) {
    call.results.push_back(
        {ops::dtype(models[i]), ops::type(models[i]).shape, detail::beside({}, models[i]).placement});
    for (const ir::Dim size : ops::shape(models[i])) {
      if (size.is_open()) values.push_back(ops::value_of(size));
    }
  }
  return trace::add_call(trace, std::move(call), values, models);
}

void throw_from(const HostFunction& function) {
  trace::Trace& trace = trace::Trace::current();
  std::vector<detail::Contents> values;
  trace::HostCall call = trace::bind_captures(trace, function, values);
  trace::add_throw(trace, function, std::move(call), values);
}

void try_to_throw_from(const HostFunction& function) {
  trace::Trace& trace = trace::Trace::current();
  std::vector<detail::Contents> values;
  std::optional<trace::HostCall> call;
  try {
    call = trace::bind_captures(trace, function, values);
  } catch (const Error&) {
    return;
  }
  trace::add_throw(trace, function, std::move(*call), values);
}

void trace_time(const HostFunction& function) {
  trace::Trace& trace = trace::Trace::current();
  for (const Capture& capture : function.captures) require_real_text(trace, capture.source.object.address);
  // A trace visits its code again when it restarts, and in each pass over a loop.
  const std::uint64_t site = trace::mix(trace.calls.innermost().path, reinterpret_cast<std::uintptr_t>(function.run));
  if (!trace.specialisations.is_first_visit(site, ++trace.trace_time.visits[site])) return;
  std::vector<void*> captures;
  for (const Capture& capture : function.captures) {
    trace::show_known_numbers(trace, capture.source.object);
    captures.push_back(const_cast<void*>(capture.source.object.address));
  }
  const trace::Splits::WidestCases widest(trace.splits());
  struct Running {
    ~Running() { flag = false; }
    bool& flag;
  } const running{trace.trace_time.is_running = true};
  function.run(captures.data(), nullptr, nullptr);
}

}  // namespace graph::staging
