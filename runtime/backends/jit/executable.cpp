#include "backends/jit/executable.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/jit/arena.h"
#include "backends/jit/run.h"
#include "backends/jit/slot.h"

namespace graph::backends::jit {

namespace {

class NativeExecutable final : public Executable {
 public:
  explicit NativeExecutable(plan::Plan plan) : plan_(std::move(plan)), code_(compile_plan(plan_)) {
    for (const Array* constant : plan_.constants) constants_.push_back(constant->data());
  }

  bool run(std::span<Array> inputs, std::span<Array> results, Host& host) const override {
    bool finished = false;
    try {
      finished = run_into(inputs, results, host);
    } catch (...) {
      std::ranges::fill(results, Array());
      throw;
    }
    if (!finished) std::ranges::fill(results, Array());
    return finished;
  }

 private:
#if defined(__clang__)
  // UBSan would look for the callee's type in the bytes before its code, which are not mapped.
  [[clang::no_sanitize("function")]]
#endif
  bool run_into(std::span<Array> inputs, std::span<Array> results, Host& host) const {
    llvm::SmallVector<void*, 32> tensors;
    std::vector<Slot> slots(plan_.slot_count);
    const auto slot_of = [&](const ir::Value* value) -> Slot& {
      return slots[plan_.buffers[plan_[value].buffer].position];
    };
    for (const auto [input, value] : llvm::zip(inputs, plan_.graph->body.arguments)) {
      // The generated code only reads these, but they share a table with the results.
      tensors.push_back(const_cast<void*>(input.data()));
      if (plan_.is_open(value)) slot_of(value).hold(std::move(input));
    }
    for (const auto [result, value] : llvm::zip(results, plan_.exit.arguments)) {
      if (!plan_.is_open(value)) result = Array(value->type.dtype, value->type.shape);
      tensors.push_back(result.mutable_data());
    }
    const Arena arena(plan_.arena_bytes);
    Run run{plan_, code_, host, std::vector<Stack>(plan_.graph->stack_count)};
    const bool finished = code_.entry(tensors.data(), constants_.data(), arena.data(), slots.data(), &run);
    if (run.failure) std::rethrow_exception(run.failure);
    for (const auto [result, value] : llvm::zip(results, plan_.exit.arguments)) {
      if (plan_.is_open(value)) result = slot_of(value).take();
    }
    return finished;
  }

  plan::Plan plan_;
  NativeCode code_;
  std::vector<const void*> constants_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(std::unique_ptr<ir::Graph> graph) {
  return std::make_unique<NativeExecutable>(plan::make_plan(std::move(graph)));
}

}  // namespace graph::backends::jit
