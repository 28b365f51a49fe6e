// Pointers, iterators and spans that locals hold. A write to an object's bytes cannot be taken back, so a pointer that
// staged control moves is given a *moving* stand-in once, whose index is a cell like any number's.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "core/raise.h"
#include "graph/staging/library.hpp"
#include "trace/arrays/links.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

constexpr NumberType kInteger = staging::number_type<std::int64_t>();

const void* target_of(const Layout::Cursor& cursor) {
  const void* target = nullptr;
  std::memcpy(static_cast<void*>(&target), cursor.address, sizeof target);
  return target;
}

void point(const Layout::Cursor& cursor, const void* target) {
  staging::rebind_pointer(const_cast<void*>(cursor.address), target);
}

/// A position that any pointer of that size into the same array can be counted from.
Position base_of(const Position& position, std::size_t size) {
  const Packing* packing = position.storage->packing;
  const std::int64_t scale =
      std::gcd(position.scale, static_cast<std::int64_t>(std::gcd(size, packing != nullptr ? packing->size : size)));
  return {position.storage, 0, scale, (position.bias % scale + scale) % scale};
}

/// Nothing if the position is in another array.
std::optional<Integer> index_from(const Position& base, const Position& position) {
  const Storage &own = *base.storage, &other = *position.storage;
  std::int64_t bias = position.bias - base.bias;
  if (own.is_outside && other.is_outside && !own.length && own.anchor.extent == other.anchor.extent) {
    bias += other.anchor.offset - own.anchor.offset;
  } else if (own.buffer != other.buffer || own.is_outside != other.is_outside ||
             (!own.buffer && (own.start != other.start || own.bytes != other.bytes || own.anchor != other.anchor)) ||
             (own.is_outside && (!other.length || own.length->staged != other.length->staged ||
                                 own.length->bits != other.length->bits))) {
    return std::nullopt;
  }
  if (position.scale % base.scale != 0 || bias % base.scale != 0) return std::nullopt;
  return Position{position.storage, position.index, position.scale / base.scale, bias / base.scale}.offset();
}

struct Move {
  const Layout::Cursor* cursor;
  Position base;
  Position before, after;  ///< With their indices from the base.
};

/// Nothing if only the host can make the pointer point there.
std::optional<Move> plan_move(Trace& trace, const Layout::Cursor& cursor, const void* wanted) {
  const void* own = target_of(cursor);
  if ((own == nullptr || wanted == nullptr) && !trace.fallbacks.keeps_changing()) return std::nullopt;
  const auto find = [&](const void* pointer) -> std::optional<Position> {
    if (const Packing* packing = trace.arrays.packing_of(cursor.element))
      return trace.arrays.position_of(pointer, *packing);
    return is_in_node(trace, pointer) ? position_of_node(trace, pointer, cursor.element) : std::nullopt;
  };
  const auto null_at = [](const Position& base) {
    return Position{.storage = base.storage, .bias = base.bias, .is_null = true};
  };

  const std::optional<Position> either = find(own != nullptr ? own : wanted);
  if (!either) return std::nullopt;
  const std::optional<Position> made = trace.arrays.find_stand_in(own);
  Position base = made && made->moving ? *made : base_of(*either, cursor.element.size);
  Position before = own != nullptr ? *either : null_at(base);
  // The first index must be visible wherever the variable is, so no node may compute it here.
  const bool is_plain = base.moving || before.is_known() || (before.scale == base.scale && before.bias == base.bias);
  is_plain ? void(before.index = index_from(base, before).value())
           : void(base = {before.storage, 0, before.scale, before.bias});
  std::optional<Position> after = wanted != nullptr ? find(wanted) : null_at(base);
  const std::optional<Integer> index = after ? index_from(base, *after) : std::nullopt;
  if (!index) return std::nullopt;
  after->index = *index;
  return Move{&cursor, base, before, *after};
}

}  // namespace

void Arrays::detach(const Layout& copy) {
  for (const Layout::Cursor& cursor : copy.cursors) {
    const std::optional<Position> position = find_stand_in(target_of(cursor));
    if (position && position->moving) point(cursor, pointer_to(position->fixed(), cursor.element.size));
  }
  stage_links(trace_, copy);
}

bool Arrays::move_cursors(const Layout& to, const Layout& from) {
  if (to.cursors.empty() || to.cursors.size() != from.cursors.size() || to.form.size() != from.form.size())
    return false;
  std::vector<std::uint64_t> form = from.form;
  for (const Layout::Cursor& cursor : to.cursors) form[cursor.in_form] = to.form[cursor.in_form];
  LocalRecord* owner = form == to.form ? find_owner(trace_, to.cursors.front().address) : nullptr;
  if (owner == nullptr || control_over(trace_, *owner).kind == Origin::Kind::host) return false;

  std::vector<Move> moves;
  for (std::size_t i = 0; i < to.cursors.size(); ++i) {
    const void* wanted = target_of(from.cursors[i]);
    if (target_of(to.cursors[i]) == wanted) continue;
    const std::optional<Move> move = plan_move(trace_, to.cursors[i], wanted);
    if (!move) return false;
    moves.push_back(*move);
  }
  for (Move& move : moves) {
    Position& base = move.base;
    const auto make = [&](const void* address, const Scalar& first) {
      owner->cells.push_back(address);
      return trace_.memory.create(address, first.type, state_of(first), owner->birth);
    };
    const bool needs_null = !base.moving_null && (move.before.may_be_null() || move.after.may_be_null());
    if (needs_null) base.moving_null = make(&trace_.stand_ins.numbers.emplace_back(), move.before.is_null.scalar());
    const bool is_new = needs_null || !base.moving;
    if (!base.moving) base.moving = make(move.cursor->address, move.before.index.scalar());
    if (is_new) point(*move.cursor, stand_in(base, move.cursor->element.size));
    trace_.states.write(base.moving, state_of(move.after.index.scalar()));
    if (base.moving_null) trace_.states.write(base.moving_null, state_of(move.after.is_null.scalar()));
    std::size_t& staged = trace_.specialisations.fallbacks.staged_elements;
    staged = std::max<std::size_t>(staged, 1);
  }
  return true;
}

const void* Arrays::outliving(const void* address, std::size_t size, std::uint64_t birth) {
  const std::optional<Position> made = find_stand_in(address);
  if (!made || control_since(trace_, birth).kind == Origin::Kind::host) return address;
  const Position now = made->fixed();
  Position late = base_of(now, size);
  const Integer index = index_from(late, now).value();
  late.moving = trace_.memory.create(&trace_.stand_ins.numbers.emplace_back(), kInteger, {}, birth);
  trace_.states.write(late.moving, state_of(index.scalar()));
  if (now.may_be_null()) {
    late.moving_null =
        trace_.memory.create(&trace_.stand_ins.numbers.emplace_back(), now.is_null.scalar().type, {}, birth);
    trace_.states.write(late.moving_null, state_of(now.is_null.scalar()));
  }
  return stand_in(std::move(late), size);
}

void Arrays::backdate(const Layout& result, std::uint64_t birth) {
  for (const Layout::Cursor& cursor : result.cursors) {
    point(cursor, outliving(target_of(cursor), cursor.element.size, birth));
  }
}

void Arrays::make_real(const Layout& object) {
  for (const Layout::Cursor& cursor : object.cursors) {
    const std::optional<Position> position = find_stand_in(target_of(cursor));
    if (!position) continue;
    if (!position->storage->has_addresses()) trace_.fallbacks.give_up(position->storage->site);
    if (position->moving) staging::allow_change({cursor.address, 0, nullptr});
    const Position now = position->fixed();
    point(cursor, staging::host(now.is_null) ? nullptr : now.on_host().address());
  }
}

void Arrays::require_no_position_in(const Layout& object) {
  // A reference follows an element of the caller's only if the layout lists that.
  std::vector<Layout::Whole> unlisted;
  for (const Layout::Whole& whole : object.wholes) {
    if (whole.assign == nullptr || !trace_.caller.has(whole.container)) continue;
    if (whole.kind != staging::Sequence::Kind::array) trace_.fallbacks.give_up(buffers.site_of(whole));
    unlisted.push_back(whole);
  }
  const auto require_elsewhere = [&](const void* address) {
    for (const Layout::Whole& whole : unlisted) {
      if (number_of(address) - number_of(whole.first) < whole.count * whole.element.size)
        trace_.fallbacks.give_up(buffers.site_of(whole));
    }
    const std::optional<Position> position = find_stand_in(address);
    if (!position) return;
    const Storage& storage = *position->storage;
    const auto has_it = [&](const staging::Buffer& each) {
      return each.container == storage.vector || (storage.bytes > 0 && each.first == storage.start);
    };
    const auto has_buffer = [&](const staging::Sequence& each) {
      return each.assign != nullptr && storage.buffer && !trace_.caller.has(each.container) &&
             buffers.cells_of(each) == storage.buffer;
    };
    // One from outside may point anywhere into the caller's.
    const auto is_callers = [&](const staging::Buffer& each) { return trace_.caller.has(each.container); };
    if (std::ranges::none_of(object.buffers, has_it) && std::ranges::none_of(object.wholes, has_buffer) &&
        !(storage.is_outside && std::ranges::any_of(object.buffers, is_callers))) {
      return;
    }
    trace_.fallbacks.give_up(storage.site);
    fail_to_follow_elements(trace_);
  };
  if (!has_stand_ins() && unlisted.empty()) return;
  for (const staging::Borrow::Referent* borrow : trace_.moves.borrows) require_elsewhere(borrow->address);
  for (const LocalRecord& local : trace_.locals) {
    for (const Layout::Cursor& cursor : Layout(local.held.object).cursors) require_elsewhere(target_of(cursor));
  }
}

}  // namespace graph::trace
