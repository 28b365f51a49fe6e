#include "backends/cuda/instance.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "graph/error.hpp"

namespace graph::backends::gpu {
namespace {

constexpr std::size_t kGrowth = 4;
/// At first there is room for this many entries, within these many bytes.
constexpr std::size_t kFirstEntries = 4096, kFirstLogBytes = std::size_t{1} << 20,
                      kFirstStackBytes = std::size_t{16} << 20;

std::size_t first_log_capacity(const Listing& listing) {
  std::size_t bytes = 0;
  for (const ir::Node* effect : listing.effects) {
    bytes += log_entry_bytes(*effect) * (effect->op == ir::Op::print ? kFirstEntries : 1);
  }
  return std::min(bytes, kFirstLogBytes);
}

}  // namespace

Instance::Instance(const Compiled& compiled)
    : compiled_(compiled),
      arena_(compiled.arena_bytes),
      mailbox_(compiled.places.mailbox().words() * kWordBytes),
      stacks_(compiled.plan.graph->stack_count),
      frame_{{arena_.address(), compiled.constants.address(), reinterpret_cast<unsigned long*>(mailbox_.address()), 0},
             {}} {
  std::ranges::copy(compiled.program.numbers, frame_.numbers.begin());
  // A kernel loads all the variables that it keeps, even those that have no value yet.
  fill_with_zeros(arena_.address(), compiled.arena_bytes);
  set_log_capacity(first_log_capacity(compiled.listing));
  std::vector<std::size_t> entry_bytes(stacks_.size());
  ir::for_each_node(compiled.plan.graph->body, [&](const ir::Node& node) {
    if (node.op == ir::Op::push) entry_bytes[node.stack] = in_whole_words(plan::bytes(node.operands[0]));
  });
  for (std::size_t i = 0; i < stacks_.size(); ++i) {
    set_stack_capacity(i, std::max(entry_bytes[i], std::min(entry_bytes[i] * kFirstEntries, kFirstStackBytes)));
  }
}

char* Instance::room(std::size_t word) const {
  return mailbox_.address() + compiled_.places.mailbox().room(word) * kWordBytes;
}

void Instance::post(std::size_t word, const void* address) const {
  frame_.mailbox[word] = reinterpret_cast<std::uintptr_t>(address);
}

void Instance::set_log_capacity(std::size_t bytes) {
  log_ = Pinned(bytes);
  post(Mailbox::kLogAddress, log_.address());
  frame_.mailbox[Mailbox::kLogCapacity] = bytes;
}

void Instance::set_stack_capacity(std::size_t stack, std::size_t bytes) {
  stacks_[stack] = {};
  stacks_[stack] = Memory(bytes);
  post(Mailbox::stack(stack), stacks_[stack].address());
  post(Mailbox::stack(stack) + 1, stacks_[stack].address() + bytes);
}

void Instance::make_more_room() {
  if (position() == kLogFull) return set_log_capacity(frame_.mailbox[Mailbox::kLogCapacity] * kGrowth);
  const auto stack = static_cast<std::size_t>(kFirstStackFull - position());
  const unsigned long* ends = frame_.mailbox + Mailbox::stack(stack);
  set_stack_capacity(stack, (ends[1] - ends[0]) * kGrowth);
}

bool Instance::run(std::span<Array> inputs, std::span<Array> results, Host& host) {
  const Mailbox& mailbox = compiled_.places.mailbox();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Array& input = inputs[i];
    const bool is_posted = input.device() == cpu && input.size() <= plan::kRegisterElements &&
                           input.bytes() <= plan::kRegisterElements * kWordBytes;
    if (is_posted) std::memcpy(room(mailbox.input(i)), input.data(), input.bytes());
    if (!is_posted) input = uploaded(input);
    if (reinterpret_cast<std::uintptr_t>(input.address()) % Product::kAlignment != 0 && compiled_.factors.contains(i))
      input = duplicated(input);
    post(mailbox.input(i), is_posted ? room(mailbox.input(i)) : input.address());
  }
  // A scalar comes back with the run's one wait, so that reading it costs no other.
  std::vector<Array> made;
  for (const ir::Type& type : compiled_.plan.graph->result_types) {
    const std::size_t word = mailbox.result(made.size());
    made.push_back(type.shape.empty() ? Array(type.dtype, {}) : device_array(type));
    post(word, type.shape.empty() ? room(word) : made.back().address());
  }

  // Capturing a product runs it once, so it needs these addresses.
  if (compiled_.way == Way::graph && !graph_) graph_.emplace(compiled_, frame_);

  Run run{host};
  for (;; make_more_room()) {
    if (!attempt(run)) return false;
    if (position() > kLogFull) break;
  }
  if (!perform_log(run)) return false;
  if (position() != kFinished) throw InternalError("a run on the GPU ended in unreachable code");
  for (std::size_t i = 0; i < made.size(); ++i) {
    if (made[i].shape().empty()) std::memcpy(made[i].mutable_data(), room(mailbox.result(i)), made[i].bytes());
    results[i] = std::move(made[i]);
  }
  return true;
}

bool Instance::attempt(Run& run) {
  run.seen = 0;
  frame_.mailbox[Mailbox::kLogSize] = 0;
  frame_.mailbox[Mailbox::kPosition] = static_cast<unsigned long>(kUnreachable);
  if (graph_) {
    graph_->launch();
  } else if (!drive(compiled_.launches, run)) {
    return false;
  }
  wait_for_gpu();
  return true;
}

bool Instance::drive(const Launches& launches, Run& run) {
  const auto is_at = [&](int label) {
    wait_for_gpu();
    return position() == label;
  };
  for (const Launch& each : launches) {
    if (each.is_conditional()) {
      for (bool may_run = true; may_run && is_at(each.label); may_run = each.kind == Launch::Kind::loop) {
        if (!drive(each.body, run)) return false;
      }
    } else if (each.kind == Launch::Kind::pause) {
      wait_for_gpu();
      if (!perform_log(run)) return false;
    } else if (each.kind == Launch::Kind::product) {
      multiply(product_in(compiled_, frame_, each, /*uses_table=*/false));
    } else {
      launch(compiled_.kernels.at(each.kernel), each.grid, &frame_);
    }
  }
  return true;
}

bool Instance::perform_log(Run& run) {
  const char* entry = log_.address();
  const char* const end = entry + std::exchange(frame_.mailbox[Mailbox::kLogSize], 0);
  std::vector<Array> values;
  while (entry != end) {
    std::size_t number = 0;
    std::memcpy(&number, entry, kWordBytes);
    const ir::Node& effect = *compiled_.listing.effects.at(number);
    const char* next = std::exchange(entry, entry + log_entry_bytes(effect)) + kWordBytes;
    if (run.seen++ < run.performed) continue;
    ++run.performed;
    values.clear();
    for (const ir::Value* value : logged_values(effect)) {
      Array& copy = values.emplace_back(value->type.dtype, value->type.shape);
      std::memcpy(copy.mutable_data(), next, copy.bytes());
      next += in_whole_words(copy.bytes());
    }
    if (!run.host.perform(effect, values, {})) return false;
  }
  return true;
}

}  // namespace graph::backends::gpu
