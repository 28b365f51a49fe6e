// Indexing, arithmetic and comparison of pointers, iterators and spans.
#include <algorithm>

#include "graph/staging/arrays.hpp"
#include "operands/message.h"
#include "trace/arrays/choices.h"
#include "trace/arrays/host_pointers.h"
#include "trace/arrays/links.h"
#include "trace/control/branches.h"
#include "trace/control/recursion.h"
#include "trace/numbers.h"
#include "trace/objects/objects.h"

namespace graph::staging {
namespace {

using trace::Integer;
using trace::Packing;
using trace::Position;
using trace::Storage;
using trace::Trace;

/// A span's length goes with its pointer only if it is visible wherever that may get to.
std::optional<Scalar> lasting_length(const Trace& trace, const Length& size) {
  const ir::Value* value = size.scalar().staged;
  const bool lasts = value == nullptr || std::ranges::count(trace.graph->body.arguments, value) > 0;
  return lasts ? std::optional(size.scalar()) : std::nullopt;
}

Position start_of_span(Trace& trace, const void* data, const Length& size, const Packing& packing) {
  Position start = trace.arrays.position_of(data, packing);
  if (!start.storage->is_outside || start.storage->is_of_span) return start;
  Storage storage = *start.storage;
  storage.is_of_span = true;
  if (start.is_known() && start.bias == 0) storage.length = lasting_length(trace, size);
  start.storage = std::make_shared<const Storage>(std::move(storage));
  return start;
}

/// In bytes. Nothing for positions in different arrays, unless both are the caller's.
std::optional<Integer> between(Trace& trace, const Position& from, const Position& to) {
  const Storage &a = *from.storage, &b = *to.storage;
  const auto is_callers = [&](const Storage& each) {
    return !each.buffer && (!each.has_addresses() || (each.bytes > 0 && trace.caller.has(each.start)));
  };
  if (!is_callers(a) || !is_callers(b)) {
    const bool is_one = a.buffer == b.buffer && (a.buffer || a.start == b.start);
    if (is_one) return to.offset() - from.offset();
    // A library function's pointer past the end of an array is taken for one to what follows that.
    if (!a.has_addresses() || !b.has_addresses() || (a.start + a.bytes != b.start && b.start + b.bytes != a.start))
      return std::nullopt;
    return to.shifted(b.start - a.start).offset() - from.offset();
  }
  if (a.anchor.extent == b.anchor.extent) return to.shifted(b.anchor.offset - a.anchor.offset).offset() - from.offset();
  if (trace.specialisations.is_for_saved_graph) trace.arrays.memory.note_unknown_extent();
  return trace.arrays.memory.address_of(to) - trace.arrays.memory.address_of(from);
}

/// The same in elements, without a division where their indices count those.
std::optional<Integer> between(Trace& trace, const Position& from, const Position& to, std::size_t size) {
  const auto step = static_cast<std::int64_t>(size);
  const Storage &a = *from.storage, &b = *to.storage;
  const bool is_one = a.buffer == b.buffer && (a.buffer || (a.start == b.start && a.anchor == b.anchor));
  if (!is_one || from.scale % step != 0 || to.scale % step != 0 || (to.bias - from.bias) % step != 0) {
    const std::optional<Integer> bytes = between(trace, from, to);
    return bytes ? std::optional(*bytes / step) : std::nullopt;
  }
  const Integer last = Position{nullptr, to.index, to.scale / step, (to.bias - from.bias) / step}.offset();
  return from.is_known() ? last : last - Position{nullptr, from.index, from.scale / step}.offset();
}

/// A run can follow such a pointer by itself, where it gets to that. The host would have to decide the branches around.
bool is_followed_by_run(Trace& trace, const void* pointer) {
  if (!trace.fallbacks.keeps_changing() || !trace.fallbacks.may_be_guarded()) return false;
  const std::vector<trace::Extent> extents = trace.caller.extents_at(pointer);
  return !extents.empty() && std::ranges::all_of(extents, [](const trace::Extent& each) {
    return each.kind == trace::Extent::Kind::target && !each.is_followed;
  });
}

Number<bool> are_same(Trace& trace, const Position& a, const Position& b) {
  std::optional<Integer> bytes = between(trace, a, b);
  const auto is_plain_local = [&](const Storage& each) {
    return each.has_addresses() && !each.buffer && !trace.caller.has(each.start);
  };
  // A choice among neighbouring members is in an array of its own.
  if (!bytes && is_plain_local(*a.storage) && is_plain_local(*b.storage))
    bytes = b.shifted(b.storage->start - a.storage->start).offset() - a.offset();
  const Number<bool> same = bytes ? *bytes == 0 : Number<bool>(false);
  return a.may_be_null() || b.may_be_null() ? branchless(a.is_null | b.is_null, a.is_null & b.is_null, same) : same;
}

}  // namespace

void require_index(const Offset& index, const Length& size) {
  const Number<bool> holds = cast<std::size_t>(index) < size;
  ops::require(trace::state_of(holds.scalar()).contents, "index ", trace::contents_of(index),
               " is out of range for a container of size ", trace::state_of(size.scalar()).contents);
}

void fail_if(const Number<bool>& condition, Callback<void> failure) {
  Scalar decider = condition.scalar();
  // No attempt can do better by deciding this on the host.
  decider.origin = trace::kTensorOrigin;
  const auto fails = [&] {
    failure();
    return true;
  };
  if (trace::branch(Trace::current(), decider, fails, [] { return false; })) end_path();
}

const void* snapshot(const void* pointer) {
  trace::Arrays& arrays = Trace::current().arrays;
  const std::optional<Position> position = arrays.find_stand_in(pointer);
  if (!position || !position->moving) return pointer;
  const Packing* packing = position->storage->packing;
  return arrays.pointer_to(position->fixed(), packing != nullptr ? packing->size : position->storage->bytes);
}

Number<bool> is_not_null(const void* pointer) {
  const std::optional<Position> position = Trace::current().arrays.find_stand_in(pointer);
  return position && position->may_be_null() ? !position->fixed().is_null : Number<bool>(pointer != nullptr);
}

const void* dereference(const void* pointer, ArrayElement element) {
  Trace& trace = Trace::current();
  const std::size_t size = element.size;
  std::optional<Position> made = trace.arrays.find_stand_in(pointer);
  if (const Packing* packing =
          !made && is_followed_by_run(trace, pointer) ? trace.arrays.packing_of(element) : nullptr) {
    made = trace.arrays.position_of(pointer, *packing);
    if (!made->storage->is_outside || made->storage->backing != Storage::Backing::memory) made.reset();
  }
  if (!made) {
    trace.caller.follow(pointer);
    return pointer;
  }
  Position position = made->fixed();
  trace.arrays.require_in_range(position, size);
  return trace.arrays.element_at(std::move(position), size);
}

const void* advance(const void* pointer, const Offset& count, ArrayElement element) {
  // Only zero may be added to it.
  if (pointer == nullptr) return nullptr;
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (packing == nullptr) return trace::advance_on_host(trace, pointer, host(count), element.size);
  return trace.arrays.pointer_to(trace.arrays.position_of(pointer, *packing).moved(count, element.size), element.size);
}

const void* element_within(const void* pointer, const Offset& index, ArrayElement element) {
  if (pointer == nullptr) fail_null_pointer();
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (packing == nullptr) return trace::advance_on_host(trace, pointer, host(index), element.size);
  return trace.arrays.element_at(trace.arrays.position_of(pointer, *packing).moved(index, element.size), element.size);
}

const void* element_after(const void* pointer, const Offset& index, ArrayElement element) {
  if (pointer == nullptr) fail_null_pointer();
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (packing == nullptr) return trace::element_on_host(trace, pointer, host(index), element.size);
  Position position = trace.arrays.position_of(pointer, *packing).moved(index, element.size);
  trace.arrays.require_in_range(position, element.size);
  return trace.arrays.element_at(std::move(position), element.size);
}

const void* first_in_span(const void* data, const Length& size, ArrayElement element) {
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (data == nullptr || packing == nullptr) return data;
  return trace.arrays.pointer_to(start_of_span(trace, data, size, *packing), element.size);
}

const void* first_in_union(const void* first, std::size_t count, ArrayElement element) {
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (packing == nullptr || trace.arrays.find_stand_in(first)) return first;
  Storage storage = *trace.arrays.position_of(first, *packing).storage;
  if (!storage.is_outside) return first;
  storage.is_outside = false;
  storage.bytes = count * element.size;
  storage.backing = Storage::Backing::cells;
  return trace.arrays.stand_in({std::make_shared<const Storage>(std::move(storage))}, element.size);
}

const void* element_in_span(const void* data, const Length& size, const Offset& index, ArrayElement element) {
  require_index(index, size);
  if (data == nullptr) fail_null_pointer();
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  const auto require_on_host = [&] {
    if (!host(cast<std::size_t>(index) < size)) end_path();
  };
  if (packing == nullptr) {
    require_on_host();
    return trace::advance_on_host(trace, data, host(index), element.size);
  }
  Position position = start_of_span(trace, data, size, *packing).moved(index, element.size);
  const Storage& storage = *position.storage;
  if (storage.is_outside && storage.backing != Storage::Backing::memory && !storage.length) require_on_host();
  // A span of a known array may have been given too great a size.
  if (!storage.is_outside) trace.arrays.require_in_range(position, element.size);
  return trace.arrays.element_at(std::move(position), element.size);
}

Offset distance(const void* from, const void* to, ArrayElement element) {
  if (from == nullptr || to == nullptr) return 0;
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (packing == nullptr) return trace::distance_on_host(trace, from, to, element.size);
  const Position first = trace.arrays.position_of(from, *packing), last = trace.arrays.position_of(to, *packing);
  const std::optional<Integer> count = between(trace, first, last, element.size);
  if (!count) detail::raise("these pointers are into different arrays, so their order and distance are not defined");
  return first.may_be_null() ? branchless(first.is_null, Integer(0), *count) : *count;
}

Number<bool> are_same(const void* a, const void* b, ArrayElement element) {
  if (a == nullptr || b == nullptr) return !is_not_null(a != nullptr ? a : b);
  Trace& trace = Trace::current();
  a = own_address(trace, a);
  b = own_address(trace, b);
  if (!trace.arrays.find_stand_in(a) && !trace.arrays.find_stand_in(b)) {
    trace.caller.compare(a, b);
    return a == b;
  }
  const Packing* packing = trace.arrays.packing_of(element);
  if (packing == nullptr && (is_in_node(trace, a) || is_in_node(trace, b))) {
    const std::optional<Position> first = position_of_node(trace, a, element),
                                  second = position_of_node(trace, b, element);
    if (first && second) return are_same(trace, *first, *second);
  }
  // An empty base of a flat element has no numbers of its own.
  if (packing == nullptr) {
    for (const void* pointer : {a, b}) trace.arrays.require_on_host(pointer);
    detail::raise("a tensor decides on the element that this pointer is into; compare indices instead");
  }
  const Position first = trace.arrays.position_of(a, *packing), second = trace.arrays.position_of(b, *packing);
  return are_same(trace, first, second);
}

bool is_short(const void* first, const Length& length, ArrayElement element) {
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (first == nullptr || packing == nullptr) return true;
  if (length.scalar().staged != nullptr) return false;
  return host(length) * packing->numbers.size() <= trace::Arrays::kFewNumbers;
}

bool copy_to_tensor(Tensor& tensor, const void* first, const Length& length, ArrayElement element) {
  Trace& trace = Trace::current();
  const Packing* packing = trace.arrays.packing_of(element);
  if (first == nullptr || !packing->uniform) return false;
  const Position start = trace.arrays.position_of(first, *packing);
  const Storage& storage = *start.storage;
  if (storage.backing == Storage::Backing::cells) {
    if (storage.buffer_site && storage.bytes / packing->size > trace::Arrays::kFewNumbers)
      trace.arrays.buffers.start_using(*storage.buffer_site);
    return false;
  }
  Integer count = cast<std::int64_t>(length);
  // As for a tensor, a size is left open once it keeps changing.
  if (count.scalar().origin.kind == Origin::Kind::argument && !trace.fallbacks.keeps_changing()) count = host(count);
  if (packing->numbers.size() > 1) count = count * Integer(std::ssize(packing->numbers));
  // Like any new tensor, it is on the default device.
  tensor = detail::make_tensor(trace::unplaced(trace.arrays.buffers.read(start, first, *packing->uniform, count)));
  return true;
}

}  // namespace graph::staging
