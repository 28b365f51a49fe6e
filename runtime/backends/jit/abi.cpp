#include "backends/jit/abi.h"

#include <cxxabi.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cstring>

#include "backends/jit/run.h"
#include "backends/jit/slot.h"
#include "core/block_cache.h"
#include "graph/error.hpp"
#include "ir/collective.h"
#include "ir/sizes.h"
#include "kernels/factorisations.h"
#include "plan/expression.h"

namespace graph::backends::jit {

namespace {

using Arrays = detail::BlockVector<Array>;

Slot& as_slot(void* address) { return *static_cast<Slot*>(address); }

template <class Action>
bool guarded(Run& run, const Action& action) {
  try {
    return action();
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (...) {
    run.failure = std::current_exception();
    return false;
  }
}

void deliver(const plan::Plan& plan, const ir::Value* value, Array result, void* address) {
  if (plan.in_slot(value)) {
    as_slot(address).hold(std::move(result));
  } else if (result.size() > 0 && result.data() != address) {
    std::memcpy(address, result.data(), result.bytes());
  }
}

bool perform_effect(Run& run, const ir::Node& node, void* const* values) {
  Arrays operands;
  for (const ir::Value* operand : std::span(node.operands).subspan(node.op == ir::Op::check ? 1 : 0)) {
    if (run.plan.in_slot(operand)) {
      operands.push_back(as_slot(*values++).share());
    } else if (ir::is_collective(node.op)) {
      operands.push_back(Array::borrowing(operand->type.dtype, operand->type.shape, *values++));
    } else {
      Array& copy = operands.emplace_back(operand->type.dtype, operand->type.shape);
      std::memcpy(copy.mutable_data(), *values++, copy.bytes());
    }
  }
  Arrays results(node.results.size());
  if (!perform(run.host, node, operands, results)) return false;
  for (std::size_t i = 0; i < results.size(); ++i) deliver(run.plan, node.results[i], std::move(results[i]), values[i]);
  return true;
}

/// Fresh pages cost more than most kernels that fill them. The system's huge pages serve larger blocks.
bool is_worth_keeping(const Slot& slot) {
  constexpr std::size_t kLeastBytes = std::size_t{128} << 10;
  return slot.array && slot.array.bytes() >= kLeastBytes &&
         detail::KeptBlocks::class_for(slot.array.bytes()) != detail::KeptBlocks::kUnkept;
}

/// The next call will need as much again, so the thread keeps it, as it does its arena.
void keep_memory_of(std::span<const Slot> slots) {
  std::size_t bytes = 0;
  for (const Slot& slot : slots) bytes += is_worth_keeping(slot) ? slot.array.bytes() : 0;
  detail::keep_blocks_for(bytes);
}

void use_stack(Arrays& stack, const ir::Node& node, Slot& slot) {
  if (node.op == ir::Op::push) return stack.push_back(slot.share());
  if (stack.empty()) throw Error("the graph is malformed: it pops an empty stack");
  slot.hold(std::move(stack.back()));
  stack.pop_back();
}

void call_library(const plan::Plan& plan, const ir::Node& node, void* const* values) {
  // A second hold on each borrowed array keeps the kernel from writing it.
  Arrays operands, borrowed;
  for (const ir::Value* operand : node.operands) {
    const bool is_taken = operands.empty() && plan::takes_over_operand(plan, node);
    if (plan.in_slot(operand)) {
      operands.push_back(is_taken ? as_slot(*values).take() : as_slot(*values).share());
    } else {
      operands.push_back(Array::borrowing(operand->type.dtype, operand->type.shape, *values));
      if (!is_taken) borrowed.push_back(operands.back());
    }
    ++values;
  }
  const auto give = [&](std::size_t position, Array result) {
    const auto lends = [&](const Array& array) { return array.shares_buffer_with(result); };
    if (plan.in_slot(node.results[position]) && llvm::any_of(borrowed, lends)) result.mutable_data();
    deliver(plan, node.results[position], std::move(result), values[position]);
  };
  if (node.results.size() == 1) return give(0, ir::evaluate_open(node, operands));
  // A loop's `solve` becomes an `lu`, and must still call no `malloc`, as the registry's vector of results would.
  if (static const ir::Op kLu = ir::op_named("lu"); node.op == kLu && !ir::has_open_type(node)) {
    Arrays factors;
    for (const ir::Value* result : node.results) factors.emplace_back(result->type.dtype, result->type.shape);
    kernels::factorise_into(kernels::Factorisation::lu, operands, factors);
    for (std::size_t i = 0; i < factors.size(); ++i) give(i, std::move(factors[i]));
    return;
  }
  std::vector<Array> results = ir::evaluate_several(node.op, operands, node.attributes);
  for (std::size_t i = 0; i < results.size(); ++i) give(i, std::move(results[i]));
}

}  // namespace

bool call_back(Run* run, std::uint64_t number, void* const* values) {
  return guarded(*run, [&] {
    const ir::Node& node = *run->code.callbacks[number];
    if (node.op == ir::Op::map) {
      run->code.maps.at(&node)->run(run->plan, values);
      return true;
    }
    if (ir::is_effect(node.op)) return perform_effect(*run, node, values);
    ir::uses_stack(node.op) ? use_stack(run->stacks[node.stack].arrays, node, as_slot(*values))
                            : call_library(run->plan, node, values);
    return true;
  });
}

void* push(Run* run, std::uint64_t stack, std::uint64_t bytes) noexcept {
  void* entry = run->stacks[stack].push(bytes, run->stacks);
  if (entry == nullptr) run->failure = std::make_exception_ptr(Error("grad: out of memory for what a loop must save"));
  return entry;
}

void* pop(Run* run, std::uint64_t stack, std::uint64_t bytes) noexcept { return run->stacks[stack].pop(bytes); }

void pass(Slot* to, Slot* from, std::uint64_t is_last_use) noexcept {
  to->hold(is_last_use != 0 ? from->take() : from->share());
}

void release(Slot* slot) noexcept { slot->take(); }

bool allocate(Run* run, Slot* slot, std::uint64_t dtype, std::uint64_t rank) noexcept {
  return guarded(*run, [&] {
    Shape shape;
    for (const std::int64_t size : std::span(slot->sizes).first(rank)) shape.push_back(size);
    slot->take();
    slot->hold({static_cast<DType>(dtype), shape});
    slot->unshare();
    if (is_worth_keeping(*slot)) keep_memory_of(run->slots);
    return true;
  });
}

bool unshare(Run* run, Slot* slot) noexcept {
  return guarded(*run, [&] {
    slot->unshare();
    return true;
  });
}

void run_pieces(std::int64_t pieces, parallel::Task task, void* context, std::uint64_t is_brief) noexcept {
  parallel::run_pieces(pieces, task, context, is_brief != 0);
}

void swap_bytes(char* first, char* second, std::uint64_t bytes) noexcept {
  std::swap_ranges(first, first + bytes, second);
}

std::uint64_t wrapping_power(std::uint64_t base, std::uint64_t exponent) noexcept {
  std::uint64_t power = 1;
  for (; exponent != 0; exponent /= 2, base *= base) {
    if (exponent % 2 != 0) power *= base;
  }
  return power;
}

}  // namespace graph::backends::jit
