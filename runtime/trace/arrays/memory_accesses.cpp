#include "trace/arrays/memory_accesses.h"

#include <algorithm>

#include "core/raise.h"
#include "operands/placement.h"
#include "operands/sizes.h"
#include "trace/control/scope.h"
#include "trace/numbers.h"

namespace graph::trace {
namespace {

/// By C++'s rules for the types through which an object may be reached.
bool may_alias(NumberType accessed, NumberType object) {
  const auto is_byte = [](NumberType type) { return type.bytes == 1 && type.dtype != boolean; };
  if (is_byte(accessed) || is_byte(object)) return true;
  return accessed.bytes == object.bytes && is_floating(accessed.dtype) == is_floating(object.dtype);
}

}  // namespace

Integer MemoryAccesses::address_of(const Position& position) {
  const Anchor& start = position.storage->anchor;
  return staging::get(*trace_.caller.locate(start.extent)) + position.shifted(start.offset).offset();
}

ir::Node* MemoryAccesses::add(ir::Op op, const Position& position, NumberType type, ir::Value* last) {
  const Storage& storage = *position.storage;
  const std::size_t bytes = storage.packing != nullptr ? storage.bytes : type.bytes;
  Reach& reach = reaches_.try_emplace({storage.anchor, storage.is_outside}, position.storage, bytes).first->second;
  if (bytes > reach.bytes) reach = {position.storage, bytes, reach.types, reach.is_written};
  if (std::ranges::count(reach.types, type) == 0) reach.types.push_back(type);
  if (op == ir::Op::write_memory) {
    reach.is_written = true;
    const auto loop = std::ranges::find(trace_.control.scopes, Scope::Kind::loop, &Scope::kind);
    if (!first_write_) first_write_ = loop != trace_.control.scopes.end() ? (*loop)->opened : trace_.memory.tick();
  }
  std::size_t& staged = trace_.specialisations.fallbacks.staged_elements;
  staged = std::max<std::size_t>(staged, 1);

  const Integer base = staging::get(*trace_.caller.locate(storage.anchor.extent));
  const Contents offset = contents_of(position.shifted(storage.anchor.offset).offset());
  ir::Node* node =
      trace_.graph->make_node(op, {base.scalar().staged, trace_.value_in(*trace_.region, offset)}, trace_.location());
  if (last != nullptr) node->operands.push_back(last);
  node->effect.width = type.bytes;
  node->effect.is_unchecked = storage.is_outside;
  return Trace::append(*trace_.region, node);
}

Scalar MemoryAccesses::read(const Position& position, NumberType type) {
  ir::Value* value = trace_.graph->add_result(*add(ir::Op::read_memory, position, type, nullptr), {type.dtype, {}});
  if (type.bytes == dtype_size(type.dtype)) return {type, 0, value};
  return staging::convert({staging::number_type<int>(), 0, value}, type);
}

Contents MemoryAccesses::read(const Position& position, NumberType type, const Integer& count) {
  const Contents size = contents_of(count);
  ir::Node* node = add(ir::Op::read_memory, position, type, trace_.value_in(*trace_.region, size));
  const ir::Dims shape{ops::size_in(size)};
  ir::Value* numbers = trace_.graph->add_result(*node, {type.dtype, shape.erased()});
  if (!is_known(count)) {
    trace_.graph->set_dims(*numbers, shape);
    trace_.sizes.note_origin(size.staged, count.scalar().origin);
  }
  return {{}, numbers};
}

void MemoryAccesses::write(const Position& position, const Contents& numbers, NumberType type) {
  add(ir::Op::write_memory, position, type, trace_.value_in(*trace_.region, numbers));
}

void MemoryAccesses::note_unknown_extent() {
  constexpr const char* kAdvice = "cannot index a pointer from outside, whose extent is not known; pass a std::span";
  if (trace_.specialisations.is_for_saved_graph) detail::raise("trace: a saved graph ", kAdvice);
  if (!unknown_extent_) unknown_extent_ = trace_.located(detail::concatenate("a graph on CUDA ", kAdvice));
}

void MemoryAccesses::finish(Device device) {
  // Under `GRAPH_DEVICE=cuda` a program written for the CPU still runs, and the host follows its pointers.
  if (device != cpu && unknown_extent_ && detail::default_device() == cpu) throw Error(*unknown_extent_);
  if (is_empty()) return;
  const auto is_tensor = [&](std::size_t leaf) { return !trace_.signature.leaves()[leaf].number; };
  // A gradient runs the graph again, when the memory may have changed.
  bars_gradients_ = std::ranges::any_of(trace_.boundary.input_leaves, is_tensor);
  // Only the host can reach its memory. Beside a large tensor, a few numbers become inputs, so that the GPU's work
  // stays fused.
  constexpr std::size_t kMostBytesAsInputs = 4096;
  const auto is_large = [](const ir::Value* input) {
    return ir::is_open(input->type) || input->type.shape.elements() > 8192;
  };
  std::size_t bytes = 0;
  for (const auto& [start, reach] : reaches_) bytes += reach.bytes;
  const bool are_few = !unknown_extent_ && bytes <= kMostBytesAsInputs;
  if (device != cpu && are_few && std::ranges::any_of(trace_.graph->body.arguments, is_large)) give_up();
  keep_apart();
}

void MemoryAccesses::give_up() {
  trace_.specialisations.fallbacks.accesses_memory = false;
  throw Restart{};
}

void MemoryAccesses::keep_apart() {
  auto& in_memory = trace_.specialisations.fallbacks.in_memory;
  bool has_conflict = false;
  Footprint::Apart step;
  for (const CallerMemory::Use& use : trace_.caller.uses_after(first_write_.value_or(Footprint::kAlways))) {
    step.others.push_back(use.span);
    for (const auto& [start, reach] : reaches_) {
      const Storage& storage = *reach.storage;
      const auto aliases = [&](NumberType type) {
        return use.number ? may_alias(type, *use.number) : use.is_viewed || type.bytes == 1;
      };
      const bool overlaps = number_of(use.address) < number_of(storage.start) + reach.bytes &&
                            number_of(storage.start) < number_of(use.address) + use.span.size;
      const bool meets = storage.is_outside ? std::ranges::any_of(reach.types, aliases) : overlaps;
      if (!meets || !(use.span.is_written || reach.is_written)) continue;
      if (!use.number) trace_.fallbacks.give_up(storage.site);
      in_memory[use.address] = storage.site;
      has_conflict = true;
    }
  }
  if (has_conflict) throw Restart{};
  for (const auto& [start, reach] : reaches_) {
    const Storage& storage = *reach.storage;
    if (storage.is_outside) continue;
    Footprint::Apart::Array array{{storage.anchor, reach.bytes, reach.is_written}};
    if (storage.vector != nullptr) {
      array.span.size = storage.packing->size;
      array.length = trace_.caller.word_of_length(storage.vector);
    }
    step.arrays.push_back(array);
  }
  if (!step.arrays.empty() && !step.others.empty()) trace_.caller.require_last(std::move(step));
}

}  // namespace graph::trace
