#include "backends/jit/executable.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "backends/jit/arena.h"
#include "backends/jit/run.h"
#include "backends/jit/slot.h"

namespace graph::backends::jit {

namespace {

class NativeExecutable final : public Executable {
 public:
  NativeExecutable(std::unique_ptr<ir::Graph> graph, RunningAhead ahead) {
    std::tie(plan_, code_) = compile_graph(std::move(graph), ahead);
    for (const Array* constant : plan_.constants) constants_.push_back(constant->data());
  }

  bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const override {
    Tensors tensors;
    tensors.reserve(inputs.size() + results.size());
    detail::BlockVector<Slot> slots(plan_.slot_count);
    // Copies those that anything else shares.
    for (const std::size_t own : plan_.graph->own_inputs) inputs[own].mutable_data();
    for (const auto [input, value] : llvm::zip(inputs, plan_.graph->body.arguments)) {
      tensors.push_back(const_cast<void*>(input.data()));
      if (plan_.in_slot(value)) slots[slot_of(value)].hold(std::move(input));
    }
    return run_on(tensors, slots.data(), inputs, results, host);
  }

  bool run_reading(std::span<const Array* const> inputs, std::span<Array> results, Host& host) const override {
    if (!runs_at_addresses()) return Executable::run_reading(inputs, results, host);
    Tensors tensors;
    tensors.reserve(inputs.size() + results.size());
    for (const Array* input : inputs) tensors.push_back(const_cast<void*>(input->data()));
    return run_on(tensors, nullptr, {}, results, host);
  }

  bool runs_at_addresses() const override { return plan_.slot_count == 0 && plan_.graph->own_inputs.empty(); }
  bool run_at(void* const* elements, Host& host) const override { return enter(elements, nullptr, host); }
  BareCode bare_code() const override {
    if (!runs_at_addresses() || plan_.arena_bytes > 0 || plan_.graph->stack_count > 0 || !code_.callbacks.empty())
      return {};
    return {code_.entry, constants_.data()};
  }

 private:
  /// The inputs' elements, and then the results'.
  using Tensors = detail::BlockVector<void*>;

  std::size_t slot_of(const ir::Value* value) const { return plan_.buffers[plan_[value].buffer].position; }

  bool run_on(Tensors& tensors, Slot* slots, std::span<Array> inputs, std::span<Array> results, Host& host) const {
    bool finished = false;
    try {
      finished = run_into(tensors, slots, inputs, results, host);
    } catch (...) {
      std::ranges::fill(results, Array());
      throw;
    }
    if (!finished) std::ranges::fill(results, Array());
    return finished;
  }

#if defined(__clang__)
  // UBSan would look for the callee's type in the bytes before its code, which are not mapped.
  [[clang::no_sanitize("function")]]
#endif
  bool enter(void* const* tensors, Slot* slots, Host& host) const {
    std::optional<Arena> arena;
    if (plan_.arena_bytes > 0) arena.emplace(plan_.arena_bytes);
    Run run{plan_, code_, host, detail::BlockVector<Stack>(plan_.graph->stack_count), {slots, plan_.slot_count}};
    const bool finished = code_.entry(tensors, constants_.data(), arena ? arena->data() : nullptr, slots, &run);
    if (run.failure) std::rethrow_exception(run.failure);
    return finished;
  }

  /// Gives each result that replaces an input in place that input's elements, and leaves the others empty.
  void share_own_inputs(std::span<const Array> inputs, std::span<Array> results) const {
    std::ranges::fill(results, Array());
    for (const std::size_t own : plan_.graph->own_inputs) {
      const plan::Buffer& home = plan_.buffers[plan_[plan_.graph->body.arguments[own]].buffer];
      if (home.storage != plan::Storage::result) continue;
      const Shape& shape = plan_.exit.arguments[home.position]->type.shape;
      results[home.position] = shape == inputs[own].shape() ? inputs[own] : inputs[own].view(shape);
    }
  }

  bool run_into(Tensors& tensors, Slot* slots, std::span<Array> inputs, std::span<Array> results, Host& host) const {
    share_own_inputs(inputs, results);
    const auto is_open = [&](const ir::Value* value) { return slots != nullptr && plan_.in_slot(value); };
    for (const auto [result, value] : llvm::zip(results, plan_.exit.arguments)) {
      if (!is_open(value) && !result) result = Array(value->type.dtype, value->type.shape);
      tensors.push_back(const_cast<void*>(result.address()));
    }
    const bool finished = enter(tensors.data(), slots, host);
    for (const auto [result, value] : llvm::zip(results, plan_.exit.arguments)) {
      if (is_open(value)) result = slots[slot_of(value)].take();
    }
    return finished;
  }

  plan::Plan plan_;
  NativeCode code_;
  std::vector<const void*> constants_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(std::unique_ptr<ir::Graph> graph, RunningAhead ahead) {
  return std::make_unique<NativeExecutable>(std::move(graph), ahead);
}

}  // namespace graph::backends::jit
