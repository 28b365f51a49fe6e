#include "call/host_functions.h"

#include <cxxabi.h>
#include <algorithm>
#include <exception>
#include <utility>

#include "graph/error.hpp"
#include "graph/ops.hpp"
#include "operands/access.h"
#include "operands/placement.h"
#include "trace/objects/layout.h"

namespace graph::trace {
namespace {

/// A run's copy of a local, with what it held before the function ran.
class LocalCopy {
 public:
  LocalCopy(const HostCall::Local& local, std::span<Array>& values, std::span<const void* const> anchored)
      : local_(local), copy_(local.structure.prototype().duplicate()) {
    static_cast<void>(local.structure.fill(copy_.object(), values, anchored));
    Layout layout(copy_.object());
    form_ = std::move(layout.form);
    views_ = std::move(layout.views);
    for (const Leaf& leaf : layout.leaves) contents_.push_back(leaf.contents());
  }

  void* address() const { return static_cast<char*>(copy_.address()) + local_.offset; }

  void require_unchanged() const {
    if (local_.written.empty()) return;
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

/// `sizes` starts with those that are open.
std::vector<detail::ExpectedResults::Each> expected_results(const HostCall& call, std::span<const Array> sizes) {
  std::vector<detail::ExpectedResults::Each> expected = call.results;
  auto next = sizes.begin();
  for (detail::ExpectedResults::Each& each : expected) {
    for (std::int64_t& size : each.shape) {
      if (ir::is_open(size)) size = *(next++)->on_host().as<std::int64_t>();
    }
  }
  return expected;
}

void accept_results(const HostCall& call, std::vector<Tensor> given, std::span<const Array> sizes,
                    std::span<Array> results) {
  if (call.results.empty()) return;
  try {
    given = detail::ExpectedResults(expected_results(call, sizes)).accept(std::move(given));
  } catch (const Error& error) {
    throw Error(call.place + error.what() + call.callers);
  }
  for (std::size_t i = 0; i < given.size(); ++i) results[i] = detail::raw_contents(given[i]).array;
}

/// Sets `thrown` to an exception that awaits destructors.
void run_function(const HostCall& call, std::span<const Array> values, std::span<Array> results,
                  std::span<const void* const> anchored, std::exception_ptr& thrown) {
  std::vector<Array> own(values.begin(), values.end());
  std::span<Array> rest = own;
  std::vector<Tensor> tensors;
  tensors.reserve(call.tensors.size());
  for (const Form& form : call.tensors) {
    Form::Taken taken = form.take(rest);
    Contents contents = with_traits({std::move(taken.array)}, taken.traits);
    if (detail::devices_in_use()) move_to_placement(contents);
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

  std::vector<Tensor> given;
  try {
    call.run(captures.data(), tensors.data(), call.results.empty() ? nullptr : &given);
    accept_results(call, std::move(given), rest, results);
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (...) {
    if (!call.awaits_destructors) throw;
    thrown = std::current_exception();
    // Nothing uses the results, but the graph needs some.
    std::vector<Tensor> blanks;
    for (const auto& each : expected_results(call, rest)) blanks.push_back(zeros(each.shape, each.dtype));
    accept_results(call, std::move(blanks), rest, results);
  }
  for (const LocalCopy& local : locals) local.require_unchanged();
  if (results.size() > call.results.size()) results.back() = Array::scalar(thrown != nullptr);
}

}  // namespace

void perform(const HostCall& call, std::span<const Array> values, std::span<Array> results, const TracedCall& traced,
             Signature& signature, std::span<const void* const> anchored, Handovers& handovers) {
  const UsedState state(traced, signature);
  std::exception_ptr thrown;
  const auto run = [&] {
    const auto function = [&] { run_function(call, values, results, anchored, thrown); };
    if (!signature.optionals.show_to(function)) throw Error(call.changed_structure);
  };
  handovers.during(run, traced.footprint, signature, call.time, call.changed_structure);
  // First, since such a change may have freed the leaves.
  if (!traced.footprint.is_unchanged_for(call.time, signature)) throw Error(call.changed_structure);
  if (!state.is_unchanged()) throw Error(call.wrote_state);
  if (thrown) exceptions_under_way.push_back(thrown);
}

}  // namespace graph::trace
