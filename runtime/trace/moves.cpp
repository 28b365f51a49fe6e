#include "trace/moves.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "tensor/raise.h"
#include "trace/layout.h"
#include "trace/numbers.h"
#include "trace/objects.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

std::uintptr_t offset_in(const void* object, const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(object);
}

/// Those whose size or text a move takes away. It copies a pointer, a view and a variable.
std::vector<const void*> owning_nodes(const Layout& layout) {
  std::vector<const void*> nodes = layout.nodes;
  for (const staging::Pointer& pointer : layout.pointers) {
    if (pointer.rebind != nullptr) std::erase(nodes, pointer.address);
  }
  for (const Layout::View& view : layout.views) std::erase(nodes, view.address);
  return nodes;
}

/// For each part of `from` that lies in one of its buffers, the same part of `to`, which has the same structure.
void add_relocations(const staging::Object& from, const staging::Object& to,
                     std::unordered_map<const void*, const void*>& moved) {
  const Layout source(from), target(to);
  const auto add = [&](const void* before, const void* after) {
    if (offset_in(from.address, before) >= from.size) moved.emplace(before, after);
  };
  for (std::size_t i = 0; i < source.leaves.size(); ++i) add(source.leaves[i].address, target.leaves.at(i).address);
  for (std::size_t i = 0; i < source.nodes.size(); ++i) add(source.nodes[i], target.nodes.at(i));
}

}  // namespace

Moves::Mark& Moves::mark_at(Marks& marks, const void* address, std::uint64_t birth) {
  Mark& mark = marks[address];
  if (!mark.flag || mark.birth != birth) {
    mark = {trace_.memory.create(&trace_.stand_in_numbers.emplace_back(), staging::number_type<bool>(), unset_, birth),
            birth};
  }
  return mark;
}

Moves::Mark* Moves::tensor_mark(const void* tensor) {
  const auto found = tensors_.find(tensor);
  if (found == tensors_.end()) return nullptr;
  const CellPtr& cell = trace_.memory.find(tensor);
  return cell && cell->birth == found->second.birth ? &found->second : nullptr;
}

Moves::Mark* Moves::container_mark(const void* node) {
  const auto found = containers_.find(node);
  return found != containers_.end() && birth_of(trace_, node).value_or(0) == found->second.birth ? &found->second
                                                                                                 : nullptr;
}

void Moves::mark(const staging::Object& source, bool is_real, staging::Emptying empty) {
  const Layout layout(source);
  std::vector<CellPtr> flags;
  for (const Leaf& leaf : layout.leaves) {
    const CellPtr cell = trace_.memory.find(leaf.address);
    if (leaf.number || !cell || cell->choice || (is_real && std::ranges::count(layout.list_parts, leaf.address) > 0)) {
      continue;
    }
    flags.push_back(mark_at(tensors_, leaf.address, cell->birth).flag);
  }
  const std::optional<std::size_t> anchor = is_real ? std::nullopt : trace_.anchor(source.address);
  if (anchor) trace_.caller.note_move(layout);
  const std::optional<std::uint64_t> birth =
      anchor ? std::optional<std::uint64_t>(0) : birth_of(trace_, source.address);
  for (const void* node : birth && !is_real ? owning_nodes(layout) : std::vector<const void*>()) {
    Mark& container = mark_at(containers_, node, *birth);
    container.control = control_since(trace_, *birth);
    flags.push_back(container.flag);
  }
  for (const CellPtr& flag : flags) trace_.write(flag, set_);
  if (anchor && !flags.empty()) taken_.push_back({{*anchor, empty}, std::move(flags), trace_.location()});
}

void Moves::require_unset(const CellPtr& flag, const char* message) {
  const staging::Number<bool> is_set(scalar_of(flag->state, staging::number_type<bool>()));
  trace_.check(state_of((!is_set).scalar()).contents, {message}, {});
}

void Moves::require_tensor(const void* tensor) {
  if (const Mark* mark = tensor_mark(tensor)) require_unset(mark->flag, "the tensor is empty: it was moved from");
}

void Moves::copy_tensor_mark(const void* to, const void* from) {
  const Mark* source = tensor_mark(from);
  if (source == nullptr || same(source->flag->state, unset_)) return;
  State state = source->flag->state;
  trace_.write(mark_at(tensors_, to, trace_.memory.find(to)->birth).flag, std::move(state));
}

void Moves::clear_tensor_mark(const void* tensor) {
  if (const Mark* mark = tensor_mark(tensor)) trace_.write(mark->flag, unset_);
}

void Moves::require_containers(std::span<const void* const> nodes) {
  for (const void* node : containers_.empty() ? nodes.first(0) : nodes) {
    const Mark* mark = container_mark(node);
    if (mark == nullptr || same(mark->flag->state, unset_)) continue;
    if (mark->control.kind == Origin::Kind::loop) trace_.pins.unroll(mark->control.loop, Unrolling::whole);
    require_unset(mark->flag,
                  "this uses a container that was moved from, and that is the caller's or was moved under a tensor's "
                  "condition; assign it first, or copy it instead of moving it");
  }
}

void Moves::clear_container_marks(std::span<const void* const> nodes) {
  for (const void* node : containers_.empty() ? nodes.first(0) : nodes) {
    if (const Mark* mark = container_mark(node)) trace_.write(mark->flag, unset_);
  }
}

void Moves::require_no_pointer_into(const std::unordered_map<const void*, const void*>& moved) {
  const auto is_moved = [&](std::uint64_t value) { return moved.contains(std::bit_cast<const void*>(value)); };
  for (const Holder& holder : trace_.holders) {
    if (holder.birth == 0 || std::ranges::none_of(Layout(holder.held.object).form, is_moved)) continue;
    const Origin control = control_since(trace_, 0);
    if (control.kind == Origin::Kind::loop) trace_.pins.unroll(control.loop, Unrolling::whole);
    detail::raise(
        "a pointer or an iterator could not follow the elements that this swaps or moves, since a tensor decides on "
        "that or they are the caller's; keep an index instead");
  }
}

void Moves::redirect_references(const staging::Object& from, const staging::Object& to, bool both_ways) {
  std::unordered_map<const void*, const void*> moved;
  add_relocations(from, to, moved);
  if (both_ways) add_relocations(to, from, moved);
  if (moved.empty()) return;
  require_no_pointer_into(moved);
  for (staging::Borrow::Referent* borrow : borrows) {
    const auto part = std::ranges::find_if(
        moved, [&](const auto& each) { return offset_in(borrow->address, each.first) < borrow->size; });
    if (part == moved.end()) continue;
    const Origin control = control_since(trace_, borrow->birth);
    if (control.kind == Origin::Kind::host) {
      borrow->address = static_cast<const char*>(part->second) - offset_in(borrow->address, part->first);
      continue;
    }
    Mark& mark = mark_at(stale_, borrow, borrow->birth);
    mark.control = control;
    trace_.write(mark.flag, set_);
  }
}

void Moves::require_current(const staging::Borrow::Referent& borrow) {
  const auto found = stale_.find(&borrow);
  if (found == stale_.end() || found->second.birth != borrow.birth || same(found->second.flag->state, unset_)) return;
  const Mark& mark = found->second;
  if (mark.control.kind == Origin::Kind::loop) trace_.pins.unroll(mark.control.loop, Unrolling::whole);
  require_unset(mark.flag,
                "this reference could not follow its element through a swap or a move that a tensor decided on; take "
                "the reference afterwards, or keep an index instead");
}

std::vector<Emptied> Moves::finish() {
  const auto is_set = [&](const CellPtr& flag) {
    const Scalar value = scalar_of(flag->state, staging::number_type<bool>());
    return value.staged == nullptr && value.bits != 0;
  };
  std::vector<Emptied> emptied;
  std::vector<CellPtr> settled;
  for (const Taken& each : taken_) {
    if (!std::ranges::all_of(each.flags, is_set)) continue;
    emptied.push_back(each.emptied);
    settled.insert(settled.end(), each.flags.begin(), each.flags.end());
  }
  for (const Taken& each : taken_) {
    const ir::Location end = std::exchange(trace_.location(), each.location);
    for (const CellPtr& flag : each.flags) {
      if (std::ranges::count(settled, flag) > 0) continue;
      require_unset(flag,
                    "this moves from an object of the caller's, which is left empty only in part or only on some runs; "
                    "give it a new value, or copy it instead of moving it");
    }
    trace_.location() = end;
  }
  return emptied;
}

}  // namespace graph::trace

namespace graph::staging {

using trace::Trace;

void mark_moved(Object source, bool is_real, Emptying empty) { Trace::current().moves.mark(source, is_real, empty); }

void require_intact(const void* container) { Trace::current().moves.require_containers({&container, 1}); }

void redirect_references(Object from, Object to, bool both_ways) {
  Trace::current().moves.redirect_references(from, to, both_ways);
}

Borrow::Borrow(const void* address, std::size_t size) : referent_{address, size, Trace::current().memory.tick()} {
  Trace::current().moves.borrows.push_back(&referent_);
}

Borrow::~Borrow() { std::erase(static_cast<Trace*>(detail::recorder)->moves.borrows, &referent_); }

const void* Borrow::current() const {
  Trace::current().moves.require_current(referent_);
  return referent_.address;
}

}  // namespace graph::staging
