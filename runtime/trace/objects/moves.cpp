#include "trace/objects/moves.h"

#include <algorithm>
#include <utility>

#include "core/raise.h"
#include "trace/arrays/sequences.h"
#include "trace/arrays/texts.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"
#include "trace/objects/objects.h"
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
  for (const staging::TextView& view : layout.views) std::erase(nodes, view.address);
  return nodes;
}

/// For each part of `from` that lies in one of its buffers, the same part of `to`, which has the same structure.
/// `positions` gains what a pointer or an iterator to such a part holds.
void add_relocations(const staging::Object& from, const staging::Object& to,
                     std::unordered_map<const void*, const void*>& moved,
                     std::unordered_set<std::uint64_t>& positions) {
  const Layout source(from), target(to);
  if (source.leaves.size() != target.leaves.size()) {
    // An `optional` is engaged in one of them only, so their parts do not pair up. That matters if the source has
    // elements to follow.
    const auto is_element = [&](const Leaf& leaf) { return offset_in(from.address, leaf.address) >= from.size; };
    if (std::ranges::any_of(source.leaves, is_element)) fail_to_follow_elements(Trace::current());
    return;
  }
  const auto add = [&](const void* before, const void* after) {
    if (offset_in(from.address, before) < from.size) return;
    moved.emplace(before, after);
    positions.insert(reinterpret_cast<std::uintptr_t>(before));
  };
  for (std::size_t i = 0; i < source.leaves.size(); ++i) add(source.leaves[i].address, target.leaves.at(i).address);
  for (std::size_t i = 0; i < source.nodes.size(); ++i) add(source.nodes[i], target.nodes.at(i));
  positions.insert(source.positions.begin(), source.positions.end());
}

}  // namespace

Moves::Mark& Moves::mark_at(Marks& marks, const void* address, std::uint64_t birth) {
  Mark& mark = marks[address];
  if (!mark.flag || mark.birth != birth) {
    mark = {trace_.memory.create(&trace_.stand_ins.numbers.emplace_back(), staging::number_type<bool>(), unset_, birth),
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
  const std::optional<std::size_t> anchor = is_real ? std::nullopt : trace_.boundary.anchor(source.address);
  if (anchor) trace_.caller.note_move(layout);
  const std::optional<std::uint64_t> birth =
      anchor ? std::optional<std::uint64_t>(0) : birth_of(trace_, source.address);
  for (const void* node : birth && !is_real ? owning_nodes(layout) : std::vector<const void*>()) {
    Mark& container = mark_at(containers_, node, *birth);
    container.control = control_since(trace_, *birth);
    flags.push_back(container.flag);
  }
  for (const CellPtr& flag : flags) trace_.states.write(flag, set_);
  const auto is_same = [&](const Handover& each) { return each.empty == empty && each.anchor == anchor; };
  if (!anchor || flags.empty() || std::ranges::any_of(handovers, is_same)) return;
  handovers.push_back({*anchor, source.walk_at, empty});
  outcomes_.push_back({std::move(flags), trace_.location()});
}

bool Moves::is_emptied(const void* tensor) {
  const Mark* mark = tensor_mark(tensor);
  if (mark != nullptr && same(mark->flag->state, set_)) return true;
  require_tensor(tensor);
  return false;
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
  trace_.states.write(mark_at(tensors_, to, trace_.memory.find(to)->birth).flag, std::move(state));
}

void Moves::clear_tensor_mark(const void* tensor) {
  if (const Mark* mark = tensor_mark(tensor)) trace_.states.write(mark->flag, unset_);
}

void Moves::require_containers(std::span<const void* const> nodes) {
  std::vector<const void*>& reads = trace_.control.reads_while_unwinding;
  if (trace_.control.unwindings > 0) reads.insert(reads.end(), nodes.begin(), nodes.end());
  for (const void* node : containers_.empty() ? nodes.first(0) : nodes) {
    const Mark* mark = container_mark(node);
    if (mark == nullptr || same(mark->flag->state, unset_)) continue;
    if (mark->control.kind == Origin::Kind::loop) trace_.specialisations.unroll(mark->control.loop, Unrolling::whole);
    require_unset(
        mark->flag,
        "this uses a container that was moved from, and that is the caller's, is part of an object with "
        "Eigen's matrices, or was moved under a tensor's condition; assign it first, or copy it instead of moving it");
  }
}

void Moves::clear_container_marks(std::span<const void* const> nodes) {
  for (const void* node : containers_.empty() ? nodes.first(0) : nodes) {
    if (const Mark* mark = container_mark(node)) trace_.states.write(mark->flag, unset_);
  }
}

void Moves::require_no_pointer_into(const std::unordered_set<std::uint64_t>& positions) {
  const auto is_moved = [&](std::uint64_t value) { return positions.contains(value); };
  for (const LocalRecord& holder : trace_.locals) {
    if (holder.birth == 0 || std::ranges::none_of(Layout(holder.held.object).form, is_moved)) continue;
    fail_to_follow_elements(trace_);
  }
}

void fail_to_follow_elements(Trace& trace) {
  const Origin control = control_since(trace, 0);
  if (control.kind == Origin::Kind::loop) trace.specialisations.unroll(control.loop, Unrolling::whole);
  detail::raise(
      "a pointer or an iterator could not follow the elements that this swaps or moves, since a tensor decides on "
      "that or they are the caller's; keep an index instead");
}

void Moves::redirect_references(const staging::Object& from, const staging::Object& to, bool both_ways) {
  std::unordered_map<const void*, const void*> moved;
  std::unordered_set<std::uint64_t> positions;
  trace_.arrays.require_no_position_in(Layout(from));
  if (both_ways) trace_.arrays.require_no_position_in(Layout(to));
  add_relocations(from, to, moved, positions);
  if (both_ways) add_relocations(to, from, moved, positions);
  if (moved.empty()) return;
  require_no_pointer_into(positions);
  for (staging::Borrow::Referent* borrow : borrows) {
    const auto part = std::ranges::find_if(
        moved, [&](const auto& each) { return offset_in(borrow->address, each.first) < borrow->size; });
    if (part == moved.end()) continue;
    const Origin control = control_since(trace_, borrow->birth);
    if (!borrow->can_follow) {
      if (control.kind == Origin::Kind::loop) trace_.specialisations.unroll(control.loop, Unrolling::whole);
      detail::raise(
          "this swaps or moves the container that holds the object of a running method, whose 'this' could not follow "
          "it; do that after the method has returned");
    }
    if (control.kind == Origin::Kind::host) {
      borrow->address = static_cast<const char*>(part->second) - offset_in(borrow->address, part->first);
      continue;
    }
    Mark& mark = mark_at(stale_, borrow, borrow->birth);
    mark.control = control;
    trace_.states.write(mark.flag, set_);
  }
}

void Moves::require_current(const staging::Borrow::Referent& borrow) {
  const auto found = stale_.find(&borrow);
  if (found == stale_.end() || found->second.birth != borrow.birth || same(found->second.flag->state, unset_)) return;
  const Mark& mark = found->second;
  if (mark.control.kind == Origin::Kind::loop) trace_.specialisations.unroll(mark.control.loop, Unrolling::whole);
  require_unset(mark.flag,
                "this reference could not follow its element through a swap or a move that a tensor decided on; take "
                "the reference afterwards, or keep an index instead");
}

staging::Number<bool> Moves::are_all_set(std::span<const CellPtr> flags) {
  staging::Number<bool> all = true;
  for (const CellPtr& flag : flags) all = all & staging::Number<bool>(scalar_of(flag->state, all.scalar().type));
  return all;
}

void Moves::add_outcomes(std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations) {
  for (std::size_t i = 0; i < handovers.size() && !trace_.specialisations.is_for_saved_graph; ++i) {
    const std::vector<CellPtr>& cells = outcomes_[i].cells;
    const bool is_swap = handovers[i].swap != nullptr;
    const auto is_untouched = [&](const CellPtr& cell) {
      return is_swap ? same(cell->state, no_buffer_) || same(cell->state, outcomes_[i].own) : same(cell->state, unset_);
    };
    if (std::ranges::any_of(cells, is_untouched)) continue;
    const State outcome = is_swap ? cells.front()->state : state_of(staging::cast<int>(are_all_set(cells)).scalar());
    values.push_back(trace_.value_in(*trace_.region, outcome.contents));
    destinations.push_back({.leaf = i, .is_outcome = true});
  }
}

void Moves::require_whole_moves() {
  std::unordered_map<const Cell*, staging::Number<bool>> is_covered;
  for (std::size_t i = 0; i < handovers.size(); ++i) {
    if (handovers[i].empty == nullptr) continue;
    const staging::Number<bool> is_whole = are_all_set(outcomes_[i].cells);
    for (const CellPtr& flag : outcomes_[i].cells) is_covered[flag.get()] = is_covered[flag.get()] | is_whole;
  }
  for (std::size_t i = 0; i < handovers.size(); ++i) {
    if (handovers[i].empty == nullptr) continue;
    const ir::Location end = std::exchange(trace_.location(), outcomes_[i].location);
    staging::Number<bool> holds = true;
    for (const CellPtr& flag : outcomes_[i].cells) holds = holds & (is_covered[flag.get()] | !are_all_set({&flag, 1}));
    trace_.check(state_of(holds.scalar()).contents,
                 {"this moves from an object of the caller's, which is left empty only in part; give all of it a new "
                  "value, or copy it instead of moving it"},
                 {});
    trace_.location() = end;
  }
}

}  // namespace graph::trace

namespace graph::staging {

using trace::Trace;

void mark_moved(Object source, bool is_real, Emptying empty) {
  require_real_row(Trace::current(), source.address);
  Trace::current().moves.mark(source, is_real, empty);
}

void require_local(const void* object) {
  if (!Trace::current().caller.has(object)) return;
  detail::raise(
      "try_emplace moves from its argument only if the key is new, and that argument is the caller's; test for the key "
      "and call emplace, or pass a copy");
}

void require_intact(const void* container) {
  require_real_text(Trace::current(), container);
  Trace::current().moves.require_containers({&container, 1});
}

void redirect_references(Object from, Object to, bool both_ways) {
  require_real_row(Trace::current(), from.address);
  if (both_ways) require_real_row(Trace::current(), to.address);
  Trace::current().moves.redirect_references(from, to, both_ways);
}

Borrow::Borrow(const void* address, std::size_t size, bool can_follow)
    : referent_{address, size, Trace::current().memory.tick(), can_follow} {
  Trace::current().moves.borrows.push_back(&referent_);
}

Borrow::~Borrow() { std::erase(static_cast<Trace*>(detail::recorder)->moves.borrows, &referent_); }

const void* Borrow::current() const {
  Trace::current().moves.require_current(referent_);
  return referent_.address;
}

}  // namespace graph::staging
