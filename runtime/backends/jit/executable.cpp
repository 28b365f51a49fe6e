#include "backends/jit/executable.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <utility>
#include <vector>

#include "backends/jit/arena.h"
#include "backends/jit/engine.h"
#include "backends/jit/stack.h"
#include "graph/error.hpp"

namespace graph::backends::jit {

struct Run {
  const NativeCode& code;
  Host& host;
  /// Exceptions cannot pass through generated code, so one waits here while the run ends.
  std::exception_ptr failure;
  std::vector<Stack> stacks;
};

namespace {

bool perform(const ir::Node& node, void* const* values, Host& host) {
  std::vector<Array> operands;
  for (std::size_t operand = node.op == ir::Op::check ? 1 : 0; operand < node.operands.size(); ++operand) {
    const ir::Type& type = node.operands[operand]->type;
    Array& copy = operands.emplace_back(type.dtype, type.shape);
    std::memcpy(copy.mutable_data(), *values++, copy.bytes());
  }
  if (ir::is_effect(node.op)) return host.perform(node, operands);
  const Array result = ir::definition(node.op).evaluate(operands, node.attributes, node.result()->type);
  std::memcpy(*values, result.data(), result.bytes());
  return true;
}

class NativeExecutable final : public Executable {
 public:
  explicit NativeExecutable(plan::Plan plan)
      : code_(compile_plan(plan)), graph_(std::move(plan.graph)), arena_bytes_(plan.arena_bytes) {
    for (const Array* constant : plan.constants) constants_.push_back(constant->data());
  }

  bool run(std::span<const Array* const> inputs, std::span<Array> results, Host& host) const override {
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
  bool run_into(std::span<const Array* const> inputs, std::span<Array> results, Host& host) const {
    llvm::SmallVector<void*, 32> tensors;
    // The generated code only reads the inputs, but they share a table with the results.
    for (const Array* input : inputs) tensors.push_back(const_cast<void*>(input->data()));
    for (std::size_t position = 0; position < graph_->result_types.size(); ++position) {
      const ir::Type& type = graph_->result_types[position];
      results[position] = Array(type.dtype, type.shape);
      tensors.push_back(results[position].mutable_data());
    }
    const Arena arena(arena_bytes_);
    Run run{code_, host, nullptr, std::vector<Stack>(graph_->stack_count)};
    const bool finished = code_.entry(tensors.data(), constants_.data(), arena.data(), &run);
    if (run.failure) std::rethrow_exception(run.failure);
    return finished;
  }

  NativeCode code_;
  std::unique_ptr<ir::Graph> graph_;
  std::size_t arena_bytes_;
  std::vector<const void*> constants_;
};

}  // namespace

bool call_back(Run* run, std::uint64_t number, void* const* values) noexcept {
  try {
    return perform(*run->code.callbacks[number], values, run->host);
  } catch (...) {
    run->failure = std::current_exception();
    return false;
  }
}

void* push(Run* run, std::uint64_t stack, std::uint64_t bytes) noexcept {
  void* entry = run->stacks[stack].push(bytes);
  if (entry == nullptr) run->failure = std::make_exception_ptr(Error("grad: out of memory for what a loop must save"));
  return entry;
}

void* pop(Run* run, std::uint64_t stack, std::uint64_t bytes) noexcept { return run->stacks[stack].pop(bytes); }

std::uint64_t wrapping_power(std::uint64_t base, std::uint64_t exponent) noexcept {
  std::uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) power *= base;
  }
  return power;
}

std::unique_ptr<Executable> make_executable(std::unique_ptr<ir::Graph> graph) {
  return std::make_unique<NativeExecutable>(plan::make_plan(std::move(graph)));
}

}  // namespace graph::backends::jit
