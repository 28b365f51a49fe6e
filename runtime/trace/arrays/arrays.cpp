#include "trace/arrays/arrays.h"

#include <algorithm>
#include <utility>

#include "operands/message.h"
#include "trace/arrays/choices.h"
#include "trace/arrays/host_pointers.h"
#include "trace/control/scope.h"
#include "trace/numbers.h"
#include "trace/objects/objects.h"

namespace graph::trace {
namespace {

using Backing = Storage::Backing;

/// A condition on a larger array's element is staged whatever it guards, as one on a tensor is.
constexpr std::size_t kMostGuardingBytes = 4096;

std::size_t numbers_in(const Storage& storage, std::size_t bytes) {
  return storage.packing != nullptr ? bytes / storage.packing->size * storage.packing->numbers.size() : 0;
}

bool depends_on_tensor(const Position& position) { return position.index.scalar().origin.kind == Origin::Kind::tensor; }

/// A saved graph cannot trace again for another index, but it can unroll a loop.
bool must_stay_staged(const Trace& trace, const Position& position, std::size_t bytes) {
  const Origin origin = position.index.scalar().origin;
  return depends_on_tensor(position) ||
         (trace.specialisations.is_for_saved_graph && trace.fallbacks.stages_array(position.storage->site) &&
          (origin.kind == Origin::Kind::argument || can_fall_back(origin)) &&
          std::cmp_less_equal(numbers_in(*position.storage, bytes), kMostChoices));
}

}  // namespace

std::optional<Position> Arrays::find_stand_in(const void* address) const {
  const auto later = stand_ins_.upper_bound(number_of(address));
  if (later == stand_ins_.begin()) return std::nullopt;
  const auto& [start, found] = *std::prev(later);
  const std::uintptr_t offset = number_of(address) - start;
  if (offset >= found.bytes.size() * sizeof(std::max_align_t)) return std::nullopt;
  return found.position.shifted(static_cast<std::ptrdiff_t>(offset));
}

const void* Arrays::stand_in(Position position, std::size_t size) {
  std::vector<std::max_align_t> bytes(size / sizeof(std::max_align_t) + 1);
  const void* address = bytes.data();
  stand_ins_.emplace(number_of(address), StandIn{std::move(position), std::move(bytes)});
  return address;
}

const void* Arrays::pointer_to(Position position, std::size_t size) {
  const Storage& storage = *position.storage;
  if (position.may_be_null())
    return position.is_null.scalar().staged != nullptr ? stand_in(std::move(position), size) : nullptr;
  // The address past the end may be another object's. So may the first, if a pointer from outside has it too.
  const bool is_inside = position.is_known() && static_cast<std::size_t>(position.bias) < storage.bytes;
  if (is_inside && storage.has_addresses() && !trace_.caller.is_target(position.address())) return position.address();
  return stand_in(std::move(position), size);
}

void Arrays::require_in_range(const Position& position, std::size_t size) {
  const Storage& storage = *position.storage;
  if (position.may_be_null())
    ops::require(state_of((!position.is_null).scalar()).contents, "a null pointer is dereferenced");
  if (storage.is_outside && !storage.length) return;
  const Integer bytes =
      storage.packing != nullptr ? length_of(storage) * integer(storage.packing->size) : integer(storage.bytes);
  const Integer offset = position.offset();
  const auto holds = staging::cast<std::uint64_t>(offset) < staging::cast<std::uint64_t>(bytes);
  ops::require(state_of(holds.scalar()).contents, "index ", contents_of(offset / integer(size)),
               " is out of range for a container of size ", contents_of(bytes / integer(size)));
}

const void* Arrays::element_outside(Position position, std::size_t size) {
  const Storage& storage = *position.storage;
  if (!storage.is_of_span && (!position.is_known() || position.bias != 0)) memory.note_unknown_extent();
  if (!storage.is_of_span && depends_on_tensor(position)) {
    detail::raise("this index depends on a tensor, but the pointer comes from outside, so its extent is not known; ",
                  "pass a std::span");
  }
  const Origin control = control_since(trace_, 0);
  const bool is_certain = !storage.is_of_span && position.is_known() && control.kind == Origin::Kind::host;
  if (storage.backing == Backing::memory && !is_certain) return stand_in(std::move(position), size);
  // From here on a call reads the element before it runs, so the host must know that it is there.
  if (storage.length && depends_on_tensor(position)) {
    Storage whole = storage;
    whole.bytes = static_cast<std::size_t>(staging::host(length_of(storage))) * storage.packing->size;
    whole.is_outside = false;
    trace_.caller.extend(storage.start, storage.start, whole.bytes);
    position.storage = std::make_shared<const Storage>(std::move(whole));
    return stand_in(std::move(position), size);
  }
  position = position.on_host();
  if (storage.length) {
    const Integer bytes = length_of(storage) * integer(storage.packing->size);
    if (position.bias < 0 || !staging::host(Integer(position.bias) < bytes)) staging::end_path();
  } else if (!storage.is_of_span && position.bias != 0) {
    require_host_control_outside(trace_);
  }
  trace_.caller.extend(storage.start, position.address(), size);
  return position.address();
}

const void* Arrays::element_at(Position position, std::size_t size) {
  const Storage& storage = *position.storage;
  position.is_null = false;
  if (storage.is_outside) return element_outside(std::move(position), size);
  if (position.is_known() && storage.has_addresses()) return position.address();
  if (storage.backing == Backing::cells) {
    const bool is_large = numbers_in(storage, storage.bytes) > kFewNumbers;
    if (is_large && storage.buffer_site) buffers.start_using(*storage.buffer_site);
    const std::size_t bytes = position.high != 0 ? position.high - position.low : storage.bytes;
    const bool chooses = trace_.fallbacks.stages_array(storage.site) && numbers_in(storage, bytes) <= kFewNumbers;
    if (!chooses && !must_stay_staged(trace_, position, bytes)) return position.on_host().address();
  }
  if (storage.backing == Backing::table && !trace_.fallbacks.stages_array(storage.site) && !depends_on_tensor(position))
    return position.on_host().address();
  std::size_t& staged = trace_.specialisations.fallbacks.staged_elements;
  staged = std::max({staged, numbers_in(storage, storage.bytes), std::size_t{1}});
  return stand_in(std::move(position), size);
}

Origin Arrays::origin_at(const Position& position) const {
  const Storage& storage = *position.storage;
  const bool is_small =
      !storage.is_outside && storage.bytes <= kMostGuardingBytes && (!storage.buffer || storage.vector == nullptr);
  return join(Fallbacks::origin_of(storage.site, is_small), position.index.scalar().origin);
}

Scalar Arrays::read(const Position& position, NumberType type) {
  const Backing backing = position.storage->backing;
  if (backing == Backing::table) return read_from_table(position, type);
  if (backing == Backing::cells) return read_chosen(position, type);
  Scalar number = backing == Backing::memory ? memory.read(position, type) : buffers.read(position, type);
  if (number.staged != nullptr) number.origin = origin_at(position);
  return number;
}

void Arrays::write(const Position& position, const Scalar& value) {
  const Backing backing = position.storage->backing;
  if (backing == Backing::table) detail::raise("this writes an array that is constant");
  if (backing == Backing::cells) return write_chosen(position, value);
  const Contents contents = state_of(value).contents;
  backing == Backing::memory ? memory.write(position, contents, value.type) : buffers.write(position, contents);
}

void Arrays::require_on_host(const void* address) {
  if (const std::optional<Position> position = indirect(address)) trace_.fallbacks.give_up(position->storage->site);
}

std::optional<Anchor> Arrays::anchor(const void* address) {
  const std::optional<Position> position = find_stand_in(address);
  if (!position) return std::nullopt;
  const Storage& storage = *position->storage;
  std::optional<Anchor> start = storage.has_addresses() ? trace_.caller.anchor(storage.start) : storage.anchor;
  if (!start || storage.buffer) return std::nullopt;
  trace_.caller.keep(*start);
  start->offset += position->fixed().on_host().bias;
  return start;
}

}  // namespace graph::trace
