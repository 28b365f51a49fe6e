// `host_call`, `trace_time`, and exceptions that a run makes.
#include "trace/host_call.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "graph/error.hpp"
#include "tensor/access.h"
#include "tensor/placement.h"
#include "tensor/raise.h"
#include "trace/hash.h"
#include "trace/layout.h"
#include "trace/scope.h"
#include "trace/trace.h"
#include "trace/traced_call.h"

namespace graph::trace {
namespace {

/// A run's copy of a local, with what it held before the function ran.
class LocalCopy {
 public:
  LocalCopy(const HostCall::Local& local, std::span<Array>& values, std::span<const void* const> anchored)
      : local_(local), copy_(local.blueprint.prototype().duplicate()) {
    local.blueprint.fill(copy_.object(), values, anchored);
    Layout layout(copy_.object());
    form_ = std::move(layout.form);
    views_ = std::move(layout.views);
    for (const Leaf& leaf : layout.leaves) contents_.push_back(leaf.contents());
  }

  void* address() const { return static_cast<char*>(copy_.address()) + local_.offset; }

  void require_unchanged() const {
    const Layout layout(copy_.object());
    const auto holds = [](const Leaf& leaf, const Array& before) { return leaf.contents().identical(before); };
    const auto data = &staging::TextView::data;
    if (layout.form != form_ || !std::ranges::equal(layout.leaves, contents_, holds) ||
        !std::ranges::equal(layout.views, views_, {}, data, data)) {
      throw Error(local_.written);
    }
  }

 private:
  const HostCall::Local& local_;
  Copy copy_;
  std::vector<std::uint64_t> form_;
  std::vector<staging::TextView> views_;
  std::vector<Array> contents_;
};

/// The caller's tensors and numbers that the graph reads or writes, with what they held before the function ran.
class UsedState {
 public:
  UsedState(const TracedCall& traced, const Signature& signature) {
    for (const std::vector<std::size_t>* positions : {&traced.input_leaves, &traced.written_leaves}) {
      for (const std::size_t position : *positions) {
        before_.emplace_back(signature.leaves()[position], signature.leaves()[position].contents());
      }
    }
  }

  bool is_unchanged() const {
    return std::ranges::all_of(before_, [](const auto& each) { return each.first.contents().identical(each.second); });
  }

 private:
  std::vector<std::pair<Leaf, Array>> before_;
};

/// A destructor's host call may run another graph, so these nest.
thread_local std::vector<std::exception_ptr> exceptions_under_way;

HostCall::Local local_capture(Trace& trace, const staging::Capture& capture, std::vector<Contents>& values) {
  const auto offset_in = [&](const staging::Copyable& whole) {
    return reinterpret_cast<std::uintptr_t>(capture.source.object.address) -
           reinterpret_cast<std::uintptr_t>(whole.object.address);
  };
  const staging::Copyable* source = &capture.source;
  for (auto holder = trace.holders.begin(); source->copy == nullptr && holder != trace.holders.end(); ++holder) {
    if (offset_in(holder->held) < holder->held.object.size) source = &holder->held;
  }
  if (source->copy == nullptr) {
    detail::raise("host_call: its function uses '", capture.name,
                  "', which refers to a local that cannot be copied for ",
                  "each run; pass the tensors that it needs as arguments of host_call");
  }
  return {{trace, *source, capture.name, values},
          offset_in(*source),
          trace.located(detail::concatenate("host_call: its function wrote the local '", capture.name,
                                            "', which the graph holds; let it write the caller's objects"))};
}

/// `values` gains those of the tensors, and then those of the locals.
HostCall bind_captures(Trace& trace, const staging::HostFunction& function, std::vector<Contents>& values,
                       std::span<const Tensor> tensors = {}) {
  HostCall call{function.run, {}};
  for (const Tensor& tensor : tensors) {
    const State state = trace.state_at({&tensor, std::nullopt});
    call.tensors.emplace_back(trace, trace.usable(state, ""), values);
  }
  for (const staging::Capture& capture : function.captures) {
    if (const std::optional<std::size_t> anchor = trace.anchor(capture.source.object.address)) {
      call.captures.emplace_back(*anchor);
    } else {
      call.captures.emplace_back(local_capture(trace, capture, values));
    }
  }
  const auto loop = std::ranges::find(trace.scopes, Scope::Kind::loop, &Scope::kind);
  call.time = loop != trace.scopes.end() ? (*loop)->opened : trace.memory.tick();
  call.changed_structure = trace.located(
      "host_call: its function changed a size, text, pointer or optional that the graph function goes on to use; "
      "change it before or after the call");
  call.wrote_state = trace.located(
      "host_call: its function wrote a tensor or number that the graph function uses; write it in the graph function");
  return call;
}

[[noreturn]] void add_throw(Trace& trace, HostCall call, std::span<const Contents> values) {
  call.makes_exception = true;
  trace.add_host_call(std::move(call), values);
  staging::fail([] {
    const std::exception_ptr exception = std::move(exceptions_under_way.back());
    exceptions_under_way.pop_back();
    std::rethrow_exception(exception);
  });
}

/// Writes the known values of a local's numbers into its bytes.
void show_known_numbers(Trace& trace, const staging::Object& local) {
  if (trace.caller.has(local.address)) return;
  for (const Leaf& number : Layout(local).numbers) {
    const CellPtr cell = trace.memory.find(number.address);
    if (cell && !cell->leaf && cell->state.contents.array) number.overwrite(cell->state.contents.array);
  }
}

void run_function(const HostCall& call, std::span<const Array> values, std::span<const void* const> anchored) {
  std::vector<Array> own(values.begin(), values.end());
  std::span<Array> rest = own;
  std::vector<Tensor> tensors;
  tensors.reserve(call.tensors.size());
  for (const Form& form : call.tensors) {
    Form::Taken taken = form.take(rest);
    Contents contents = with_traits({std::move(taken.array)}, taken.traits);
    if (detail::devices_in_use()) move_home(contents);
    tensors.push_back(detail::make_tensor(std::move(contents)));
  }

  std::vector<LocalCopy> locals;
  std::vector<void*> captures;
  for (const auto& capture : call.captures) {
    if (const auto* local = std::get_if<HostCall::Local>(&capture)) {
      captures.push_back(locals.emplace_back(*local, rest, anchored).address());
    } else {
      captures.push_back(const_cast<void*>(anchored[std::get<std::size_t>(capture)]));
    }
  }

  if (call.makes_exception) {
    try {
      call.run(captures.data(), nullptr);
    } catch (...) {
      exceptions_under_way.push_back(std::current_exception());
    }
    return;
  }
  call.run(captures.data(), tensors.data());
  for (const LocalCopy& local : locals) local.require_unchanged();
}

}  // namespace

void perform(const HostCall& call, std::span<const Array> values, const TracedCall& traced, const Signature& signature,
             std::span<const void* const> anchored, Handovers& handovers) {
  const auto run = [&] {
    handovers.during([&] { run_function(call, values, anchored); }, traced.footprint, signature, call.time,
                     call.changed_structure);
  };
  if (call.makes_exception) return run();
  const UsedState state(traced, signature);
  run();
  // First, since such a change may have freed the leaves.
  if (!traced.footprint.is_unchanged_for(call.time, signature)) throw Error(call.changed_structure);
  if (!state.is_unchanged()) throw Error(call.wrote_state);
}

}  // namespace graph::trace

namespace graph::staging {

void host_call(const HostFunction& function, std::initializer_list<Tensor> tensors) {
  trace::Trace& trace = trace::Trace::current();
  std::vector<detail::Contents> values;
  trace.throw_deferred();
  trace.moves.require_whole_moves();
  trace::HostCall call = trace::bind_captures(trace, function, values, tensors);
  trace.add_host_call(std::move(call), values);
}

void throw_from(const HostFunction& function) {
  trace::Trace& trace = trace::Trace::current();
  std::vector<detail::Contents> values;
  trace::HostCall call = trace::bind_captures(trace, function, values);
  trace::add_throw(trace, std::move(call), values);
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
  trace::add_throw(trace, std::move(*call), values);
}

void trace_time(const HostFunction& function) {
  trace::Trace& trace = trace::Trace::current();
  // A trace visits its code again when it restarts, and in each pass over a loop.
  const std::uint64_t site = trace::mix(trace.calls.back().path, reinterpret_cast<std::uintptr_t>(function.run));
  if (!trace.pins.is_first_visit(site, ++trace.visits[site])) return;
  std::vector<void*> captures;
  for (const Capture& capture : function.captures) {
    trace::show_known_numbers(trace, capture.source.object);
    captures.push_back(const_cast<void*>(capture.source.object.address));
  }
  const trace::Splits::WidestCases widest(trace.splits());
  struct Running {
    ~Running() { flag = false; }
    bool& flag;
  } const running{trace.runs_trace_time = true};
  function.run(captures.data(), nullptr);
}

}  // namespace graph::staging
