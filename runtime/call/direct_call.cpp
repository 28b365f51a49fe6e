#include "call/direct_call.h"

#include <array>
#include <cstdint>

#include "call/effects.h"
#include "call/traced_call.h"
#include "trace/objects/layout.h"

namespace graph::trace {
namespace {

/// A `short` does not, since a graph computes it as an `i32`.
bool lies_as_element(const std::optional<NumberType>& number) {
  return !number || number->bytes == dtype_size(number->dtype);
}

}  // namespace

std::optional<DirectCall> DirectCall::of(const TracedCall& call, std::span<const ir::Type> result_types) {
  const bool only_gives_result = call.only_reads_inputs && call.written_leaves.empty() && call.destinations.empty();
  if (detail::devices_in_use() || !call.flat || !call.result || !only_gives_result || !call.guards.empty() ||
      !call.executable->runs_at_addresses() || call.input_leaves.size() + result_types.size() > kMaxLeaves) {
    return std::nullopt;
  }
  if (call.result->has_buffers()) return std::nullopt;
  DirectCall direct;
  direct.executable_ = call.executable.get();
  direct.bare_ = call.executable->bare_code();
  for (const std::size_t leaf : call.input_leaves) {
    direct.inputs_.push_back(call.flat->places()[leaf]);
    if (!lies_as_element(direct.inputs_.back().number)) return std::nullopt;
  }
  const staging::Object& prototype = call.result->prototype().object();
  direct.prototype = prototype.address;
  const Layout layout(prototype);
  if (!layout.pointers.empty() || !call.result->capacities().empty()) return std::nullopt;
  for (std::size_t i = 0; i < layout.leaves.size(); ++i) {
    const Leaf& leaf = layout.leaves[i];
    const std::optional<Form>& form = call.result->leaves()[i];
    if (!form) continue;
    if (form->is_split()) return std::nullopt;
    const auto optional = std::ranges::find(layout.optionals, leaf.address, &Layout::Optional::flag);
    if (optional != layout.optionals.end() && !optional->type->is_trivial) return std::nullopt;
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(leaf.address) - reinterpret_cast<std::uintptr_t>(prototype.address);
    if (offset >= prototype.size || !lies_as_element(leaf.number)) return std::nullopt;
    const ir::Type& type = result_types[direct.outputs_.size()];
    if (leaf.number && type.dtype != leaf.number->dtype) return std::nullopt;
    direct.outputs_.push_back({offset, std::nullopt});
    if (leaf.number) continue;
    direct.outputs_.back().allocator.emplace(type.dtype, type.shape);
    // Each copy of the prototype then lacks only its arrays.
    leaf.overwrite({}, form->traits());
  }
  return direct;
}

[[gnu::noinline]] void DirectCall::run_with_host(void* const* elements) const {
  Effects effects;
  if (!executable_->run_at(elements, effects)) effects.rethrow();
}

}  // namespace graph::trace

void graph::staging::Shortcut::run(std::initializer_list<Root> arguments, const void* result) const {
  using trace::DirectCall;
  const auto& call = static_cast<const DirectCall&>(*this);
  std::array<void*, DirectCall::kMaxLeaves> elements;
  void** next = elements.data();
  for (const trace::FlatArguments::Position& input : call.inputs_) {
    const void* leaf = input.in(arguments);
    if (!input.number) leaf = detail::raw_contents(*static_cast<const Tensor*>(leaf)).array.address();
    *next++ = const_cast<void*>(leaf);
  }
  for (const DirectCall::Output& output : call.outputs_) {
    void* leaf = static_cast<char*>(const_cast<void*>(result)) + output.offset;
    *next++ = output.allocator
                  ? output.allocator->allocate_into(detail::raw_contents(*static_cast<Tensor*>(leaf)).array)
                  : leaf;
  }
  if (!call.bare_.run(elements.data())) call.run_with_host(elements.data());
}
