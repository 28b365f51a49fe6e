// `host_call` and `trace_time`.
#include "trace/host_call.h"

#include <algorithm>
#include <utility>

#include "graph/error.hpp"
#include "tensor/access.h"
#include "tensor/raise.h"
#include "trace/hash.h"
#include "trace/layout.h"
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
    for (const Leaf& leaf : layout.leaves) contents_.push_back(leaf.contents());
  }

  void* address() const { return copy_.address(); }

  void require_unchanged() const {
    const Layout layout(copy_.object());
    const auto holds = [](const Leaf& leaf, const Array& before) { return leaf.contents().identical(before); };
    if (layout.form != form_ || !std::ranges::equal(layout.leaves, contents_, holds)) throw Error(local_.written);
  }

 private:
  const HostCall::Local& local_;
  Copy copy_;
  std::vector<std::uint64_t> form_;
  std::vector<Array> contents_;
};

/// The caller's tensors and numbers that the graph reads or writes, with what they held before the function ran.
class UsedState {
 public:
  UsedState(const TracedCall& traced, const Signature& signature) : signature_(signature) {
    for (const std::vector<std::size_t>* positions : {&traced.input_leaves, &traced.written_leaves}) {
      for (const std::size_t position : *positions) {
        before_.emplace_back(signature.leaves()[position], signature.leaves()[position].contents());
      }
    }
  }

  bool is_unchanged() const {
    Signature now;  // A leaf that is not found again may have been freed.
    for (const staging::Object& root : signature_.roots()) now.add(root);
    return std::ranges::all_of(before_, [&](const std::pair<Leaf, Array>& each) {
      return now.has_leaf(each.first.address) && each.first.contents().identical(each.second);
    });
  }

 private:
  const Signature& signature_;
  std::vector<std::pair<Leaf, Array>> before_;
};

/// Writes the known values of a local's numbers into its bytes.
void show_known_numbers(Trace& trace, const staging::Object& local) {
  for (const Leaf& number : Layout(local).numbers) {
    const CellPtr cell = trace.memory.find(number.address);
    if (cell && !cell->leaf && cell->state.contents.array) number.overwrite(cell->state.contents.array, false);
  }
}

}  // namespace

void perform(const HostCall& call, std::span<const Array> values, const TracedCall& traced, const Signature& signature,
             std::span<const void* const> anchored) {
  std::vector<Tensor> tensors;
  tensors.reserve(call.weak.size());
  for (const bool weak : call.weak) tensors.push_back(detail::make_tensor({values[tensors.size()], nullptr, weak}));

  std::vector<Array> own(values.begin(), values.end());
  std::span<Array> rest = std::span(own).subspan(tensors.size());
  std::vector<LocalCopy> locals;
  std::vector<void*> captures;
  for (const auto& capture : call.captures) {
    if (const auto* local = std::get_if<HostCall::Local>(&capture)) {
      captures.push_back(locals.emplace_back(*local, rest, anchored).address());
    } else {
      captures.push_back(const_cast<void*>(anchored[std::get<std::size_t>(capture)]));
    }
  }

  const UsedState state(traced, signature);
  call.run(captures.data(), tensors.data());
  for (const LocalCopy& local : locals) local.require_unchanged();
  if (!state.is_unchanged()) throw Error(call.wrote_state);
}

}  // namespace graph::trace

namespace graph::staging {

void host_call(const HostFunction& function, std::initializer_list<Tensor> tensors) {
  trace::Trace& trace = trace::Trace::current();
  trace::HostCall call{function.run, {}};
  std::vector<detail::Contents> values;
  for (const Tensor& tensor : tensors) call.weak.push_back(values.emplace_back(detail::read(tensor)).weak);
  for (const auto& [name, source] : function.captures) {
    if (const std::optional<std::size_t> anchor = trace.anchor(source.object.address)) {
      call.captures.emplace_back(*anchor);
      continue;
    }
    if (source.copy == nullptr) {
      detail::raise("host_call: its function uses '", name, "', which refers to a local that cannot be copied for ",
                    "each run; pass the tensors that it needs as arguments of host_call");
    }
    const std::string written = detail::concatenate("host_call: its function wrote the local '", name,
                                                    "', which the graph holds; let it write the caller's objects");
    call.captures.emplace_back(trace::HostCall::Local{{trace, source, name, values}, trace.located(written)});
  }
  call.wrote_state = trace.located(
      "host_call: its function wrote a tensor or number that the graph function uses; write it in the graph function");
  trace.add_host_call(std::move(call), values);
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
  function.run(captures.data(), nullptr);
}

}  // namespace graph::staging
