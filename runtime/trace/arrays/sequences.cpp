#include "trace/arrays/sequences.h"

#include <algorithm>
#include <utility>

#include "graph/staging/sequences.hpp"
#include "operands/sizes.h"
#include "trace/arrays/tables.h"
#include "trace/arrays/texts.h"
#include "trace/caller/idle_walker.h"
#include "trace/hash.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

using staging::Sequence;
using Kind = Sequence::Kind;
using Backing = Storage::Backing;
using Word = staging::Number<std::uint64_t>;

// A vector starts with pointers to its first element and past its last. libstdc++'s vector of bits has a word's
// address and a bit's number for each of the two.
constexpr std::size_t kVectorSize = 24, kBitsSize = 40;
constexpr std::ptrdiff_t kVectorEnd = 8, kBitsEnd = 16, kBitsInLastWord = 24;

std::uint64_t callers_site(Kind kind) {
  return Fallbacks::site_of(mix(~std::uint64_t{0}, static_cast<std::uint64_t>(kind)));
}

bool is_in_use_for_caller(const Trace& trace, Kind kind) {
  return trace.specialisations.fallbacks.buffers.contains(callers_site(kind)) &&
         trace.fallbacks.accesses_memory(callers_site(kind));
}

void start_using_for_caller(Trace& trace, Kind kind) {
  if (trace.fallbacks.accesses_memory(callers_site(kind))) trace.arrays.buffers.start_using(callers_site(kind));
}

bool is_row(const Trace& trace, const void* address) {
  const std::optional<Position> made = trace.arrays.find_stand_in(address);
  return made && made->storage->row_size != 0;
}

Position start_in(Storage storage) { return {std::make_shared<const Storage>(std::move(storage))}; }

Integer front_or_rows(const BufferCells& cells) {
  return Integer(scalar_of(cells.counts.front()->state, staging::number_type<std::int64_t>()));
}

/// Of the caller's memory. No condition on it keeps a pointer from being followed.
template <class T>
staging::Number<T> number_at(Trace& trace, const Position& position) {
  Scalar number = trace.arrays.memory.read(position, staging::number_type<T>());
  number.origin = join(Fallbacks::origin_of(position.storage->site, false), position.index.scalar().origin);
  return staging::Number<T>(number);
}

/// What the caller's vector at this position holds.
Row row_in_memory(Trace& trace, const Position& vector, const Packing& packing, bool has_bits) {
  const Storage& around = *vector.storage;
  // Anything of their type may be one of the elements, but nothing is a word of bits.
  const Position base = start_in({.start = around.start,
                                  .bytes = 0,
                                  .packing = &packing,
                                  .backing = Backing::memory,
                                  .site = around.site,
                                  .is_outside = !has_bits,
                                  .is_of_span = true,
                                  .anchor = around.anchor});
  const Integer first = number_at<std::int64_t>(trace, vector);
  const Integer bytes = number_at<std::int64_t>(trace, vector.shifted(has_bits ? kBitsEnd : kVectorEnd)) - first;
  const Position start = base.moved(first - trace.arrays.memory.address_of(base), 1);
  if (!has_bits) return {start, staging::cast<std::int64_t>(staging::cast<std::uint64_t>(bytes) / packing.size)};
  return {start, bytes * 8 + staging::cast<std::int64_t>(number_at<unsigned>(trace, vector.shifted(kBitsInLastWord)))};
}

/// A container whose elements the graph reaches.
struct Reached {
  explicit Reached(const staging::Object& object)
      : trace(Trace::current()), sequence(sequence_in(object.walk_at, object.address)), items(find()) {}

  const Packing& packing() const { return *trace.arrays.packing_of(sequence.element); }
  const BufferCells& cells() const { return *items.start.storage->buffer; }

  /// In range, where the NUL of a text counts.
  Position at(const Integer& index) const {
    const Word length = staging::cast<std::uint64_t>(items.length), wanted = staging::cast<std::uint64_t>(index);
    if (sequence.kind == Kind::text) {
      staging::require_index(index, branchless(wanted == length, length + 1, length));
    } else {
      staging::require_index(index, length);
    }
    return items.start.moved(index, sequence.kind == Kind::table ? sequence.row_size : sequence.element.size);
  }

  Trace& trace;
  const Sequence sequence;
  const Row items;

 private:
  Row find() const {
    if (std::optional<Row> row = row_at(trace, sequence.container)) return *row;
    trace.moves.require_containers({&sequence.container, 1});
    return trace.caller.has(sequence.container) ? of_caller() : of_local();
  }

  Row of_local() const {
    const Position start =
        trace.arrays.start_of(sequence.kind == Kind::text ? as_bytes(sequence.container) : sequence).value();
    const BufferCells& own = *start.storage->buffer;
    if (sequence.kind != Kind::table) {
      const Integer front = front_or_rows(own), size = trace.arrays.buffers.size_of(own);
      return {start.moved(front, sequence.element.size), sequence.kind == Kind::queue ? size - front : size};
    }
    Storage rows = *start.storage;
    rows.row_size = sequence.row_size;
    return {start_in(std::move(rows)), front_or_rows(own)};
  }

  Row of_caller() const {
    Storage storage{static_cast<const char*>(sequence.first), 0, &packing(), Backing::memory,
                    callers_site(sequence.row_size == kBitsSize ? Kind::bits : sequence.kind)};
    if (sequence.kind == Kind::bits) {
      trace.caller.follow(sequence.container);
      storage.start = static_cast<const char*>(sequence.container);
      storage.anchor = trace.caller.anchor(sequence.container).value();
      return row_in_memory(trace, start_in(std::move(storage)), packing(), /*has_bits=*/true);
    }
    const CallerMemory::OpenVector open = trace.caller.read_length(sequence);
    const Integer length = staging::get(*open.length);
    trace.sizes.note_list_size(length.scalar().staged);
    storage.anchor = open.first;
    storage.vector = sequence.container;
    storage.length = length.scalar();
    storage.row_size = sequence.row_size;
    if (sequence.kind == Kind::table) return {start_in(std::move(storage)), length};
    storage.bytes = sequence.count;
    return {start_in(std::move(storage)), length - 1};
  }
};

/// A table of the caller's that is copied from or to a buffer. If it cannot be, that kind of buffer falls back.
staging::Object in_memory(Trace& trace, const Sequence& table) {
  start_using_for_caller(trace, Kind::table);
  const staging::Object object{table.container, 1, table.walk};
  if (table.row_size != kVectorSize || !staging::is_in_graph(object))
    trace.fallbacks.give_up(trace.arrays.buffers.site_of(table));
  return object;
}

/// The word that has the bit, and the bit's mask there.
std::pair<Position, Word> find_bit(const Reached& bits, const Integer& index) {
  bits.at(index);
  const Word number = staging::cast<std::uint64_t>(index);
  return {bits.items.start.moved(staging::cast<std::int64_t>(number >> 6), sizeof(std::uint64_t)),
          Word(1) << (number & 63)};
}

}  // namespace

std::optional<Row> row_at(Trace& trace, const void* address) {
  const std::optional<Position> made = trace.arrays.find_stand_in(address);
  if (!made || made->storage->row_size == 0) return std::nullopt;
  Position row = made->fixed();
  Storage storage = *row.storage;
  const auto row_size = static_cast<std::int64_t>(std::exchange(storage.row_size, 0));
  const Packing& packing = *storage.packing;
  if (!storage.buffer) {
    // Nothing else is one of a vector's pointers.
    storage.vector = nullptr;
    row.storage = start_in(std::move(storage)).storage;
    return row_in_memory(trace, row, packing, row_size == kBitsSize);
  }
  const Integer index = row.scale == row_size && row.bias == 0 ? row.index : row.offset() / row_size;
  const LocalTable table(trace, std::move(storage));
  return Row{table.start_of(index), table.length_of(index), index};
}

void take_row_whole(Trace& trace, const Sequence& vector) {
  if (!is_row(trace, vector.container)) return;
  Buffers& buffers = trace.arrays.buffers;
  buffers.start_using(buffers.site_of(vector));
  if (!buffers.is_in_use(vector)) require_real_row(trace, vector.container);
}

BufferValue value_of_row(Trace& trace, const Row& row) {
  const Packing& packing = *row.start.storage->packing;
  const Integer count = row.length * integer(packing.numbers.size());
  return {row.start.storage->site,
          State::of(trace.arrays.buffers.read(row.start, nullptr, packing.numbers.begin()->second, count)),
          state_of(row.length.scalar())};
}

BufferValue value_of_callers_table(Trace& trace, const Sequence& table) {
  const Packing& packing = *trace.arrays.packing_of(table.element);
  const LocalTable copy(trace, packing, empty_value(table, packing));
  if (table.count == 0) return copy.value();
  const staging::Object object = in_memory(trace, table);
  staging::algorithms::for_indices(0, Reached(object).items.length, [&](const Integer& i) {
    copy.append(value_of_row(trace, row_at(trace, staging::item_of(object, i)).value()));
  });
  return copy.value();
}

void assign_to_callers_table(Trace& trace, const Sequence& table, const BufferValue& value) {
  const staging::Object object = in_memory(trace, table);
  const Packing& packing = *trace.arrays.packing_of(table.element);
  const LocalTable source(trace, packing, value);
  const Integer rows = Reached(object).items.length;
  const auto row = [&](const Integer& i) { return row_at(trace, staging::item_of(object, i)).value(); };
  require_same_size(source.rows(), rows);
  staging::algorithms::for_indices(0, rows,
                                   [&](const Integer& i) { require_same_size(source.length_of(i), row(i).length); });
  staging::algorithms::for_indices(0, rows, [&](const Integer& i) {
    const BufferValue numbers = value_of_row(trace, {source.start_of(i), source.length_of(i)});
    trace.arrays.memory.write(row(i).start, numbers.data.contents, packing.numbers.begin()->second);
  });
}

void require_real_row(Trace& trace, const void* address) {
  if (is_row(trace, address)) trace.arrays.require_on_host(address);
}

void require_real_bits(Trace& trace, const Sequence& sequence) {
  // The graph may have written them, which the object does not show while tracing.
  const bool has_bits = sequence.kind == Kind::bits || sequence.row_size == kBitsSize;
  if (has_bits && is_in_use_for_caller(trace, Kind::bits) && trace.caller.has(sequence.container))
    trace.fallbacks.give_up(callers_site(Kind::bits));
}

void require_real_container(Trace& trace, const staging::Object& object) {
  if (!trace.arrays.buffers.are_in_use()) return;
  require_real_row(trace, object.address);
  require_real_text(trace, object.address);
  struct Finder final : IdleWalker {
    bool elements(const staging::Elements& /*elements*/) override { return false; }
    bool field(const char* /*name*/, const void* /*address*/, std::size_t /*size*/) override { return false; }
    bool scattered(const Sequence& sequence) override {
      found = sequence;
      return false;
    }

    Sequence found{};
  } finder;
  if (!trace.caller.has(object.address)) return;
  object.walk(finder);
  require_real_bits(trace, finder.found);
}

bool reads_callers_texts(const Trace& trace) { return is_in_use_for_caller(trace, Kind::text); }

void start_writing_text(Trace& trace, const void* address) {
  const auto is_own_text = [](const Extent& each) {
    return each.kind == Extent::Kind::owned_text && !each.is_constant;
  };
  if (std::ranges::any_of(trace.caller.extents_at(address), is_own_text)) start_using_for_caller(trace, Kind::text);
}

}  // namespace graph::trace

namespace graph::staging {

using trace::Integer;
using trace::Kind;
using trace::Reached;
using trace::Trace;

bool is_in_graph(Object sequence, const Offset& index, bool is_written) {
  Trace& trace = Trace::current();
  const Sequence seen = trace::sequence_in(sequence.walk_at, sequence.address);
  if (trace::is_row(trace, seen.container)) return true;
  const trace::Packing* packing = trace.arrays.packing_of(seen.element);
  if (packing == nullptr) return false;
  // Until then, the host may do better with what it knows.
  const bool keeps_changing = trace.fallbacks.keeps_changing();
  const Origin origin = index.scalar().origin;
  const bool is_cheap_to_unroll = origin.kind == Origin::Kind::loop && !trace::can_fall_back(origin) &&
                                  trace.control.recursions.empty() && seen.count <= trace::Arrays::kFewNumbers;
  const bool has_hard_index = index.scalar().staged != nullptr && (keeps_changing || !is_cheap_to_unroll);
  if (trace.caller.has(seen.container)) {
    const bool has_bit_rows = seen.kind == Kind::table && packing->size == 1 && packing->numbers.at(0).dtype == boolean;
    const bool is_known_layout =
        seen.kind == Kind::text || (seen.kind == Kind::bits && sequence.size == trace::kBitsSize) ||
        (seen.count > 0 && seen.row_size == (has_bit_rows ? trace::kBitsSize : trace::kVectorSize));
    if (!is_known_layout) return false;
    // Any vector of bits may be a table's row, so they fall back together.
    const Kind kind = has_bit_rows ? Kind::bits : seen.kind;
    const bool is_long_text = kind == Kind::text && seen.count > trace::Buffers::kMostListedNumbers;
    if (keeps_changing || has_hard_index || is_written || is_long_text) trace::start_using_for_caller(trace, kind);
    return trace::is_in_use_for_caller(trace, kind);
  }
  if (seen.kind == Kind::text) {
    if (has_hard_index && is_whole_local_text(trace, seen.container)) start_using_texts_for(trace, index.scalar());
    return is_text_buffer(trace, seen.container);
  }
  const trace::LocalRecord* owner = packing->uniform ? find_owner(trace, seen.container) : nullptr;
  if (owner == nullptr) return false;
  if (trace.arrays.buffers.is_in_use(seen)) return true;
  if (has_hard_index || (is_written && control_over(trace, *owner).kind != Origin::Kind::host))
    trace.arrays.buffers.start_using(trace.arrays.buffers.site_of(seen));
  return false;
}

Length count_of(Object sequence) { return cast<std::size_t>(Reached(sequence).items.length); }

const void* item_of(Object sequence, const Offset& index) {
  const Reached whole(sequence);
  if (whole.sequence.kind == Kind::table) return whole.trace.arrays.stand_in(whole.at(index), whole.sequence.row_size);
  return whole.trace.arrays.element_at(whole.at(index), whole.sequence.element.size);
}

Number<bool> read_bit(Object bits, const Offset& index) {
  const Reached whole(bits);
  if (whole.items.start.storage->buffer)
    return Number<bool>(whole.trace.arrays.read(whole.at(index), number_type<bool>()));
  const auto [word, mask] = find_bit(whole, index);
  return (trace::number_at<std::uint64_t>(whole.trace, word) & mask) != 0;
}

void write_bit(Object bits, const Offset& index, const Number<bool>& value) {
  const Reached whole(bits);
  if (whole.items.start.storage->buffer) return whole.trace.arrays.write(whole.at(index), value.scalar());
  const auto [word, mask] = find_bit(whole, index);
  const trace::Word before = trace::number_at<std::uint64_t>(whole.trace, word);
  whole.trace.arrays.write(word, branchless(value, before | mask, before & ~mask).scalar());
}

void drop_front(Object queue) {
  const Reached whole(queue);
  whole.at(0);
  const Integer front = trace::front_or_rows(whole.cells()) + 1;
  whole.trace.states.write(whole.cells().counts.front(), trace::state_of(front.scalar()));
}

const void* add_back(Object queue) {
  const Length size = length_of(queue) + 1;
  make_room(queue, size, /*doubles=*/true);
  set_size(queue, size);
  return item_of(queue, cast<std::ptrdiff_t>(count_of(queue)) - 1);
}

void drop_back(Object queue) {
  Reached(queue).at(0);
  set_size(queue, length_of(queue) - 1);
}

void keep_rows(Object table, const Length& count) {
  const Reached whole(table);
  const trace::LocalTable rows(whole.trace, *whole.items.start.storage);
  count.scalar().staged == nullptr&& host(count) == 0 ? rows.clear() : rows.keep_rows(cast<std::int64_t>(count));
}

void append_row(Object table, Object row) {
  const Reached whole(table);
  trace::Buffers& buffers = whole.trace.arrays.buffers;
  const Sequence one = trace::sequence_in(row.walk_at, row.address);
  // The row is copied, which a reference to an element could not follow. Only those into a buffer are all known.
  buffers.start_using(buffers.site_of(one));
  if (!buffers.is_in_use(one)) whole.trace.fallbacks.give_up(buffers.site_of(whole.sequence));
  whole.trace.arrays.require_no_position_in(trace::Layout(row));
  trace::LocalTable(whole.trace, *whole.items.start.storage).append(buffers.value_of(one));
}

bool swap_local_rows(const void* row, const void* other) {
  Trace& trace = Trace::current();
  const std::optional<trace::Row> first = row_at(trace, row), second = row_at(trace, other);
  if (!first || !second || !first->index || !second->index ||
      first->start.storage->buffer != second->start.storage->buffer)
    return false;
  trace::LocalTable(trace, *first->start.storage).swap(*first->index, *second->index);
  return true;
}

Number<int> of_character(int (*function)(int), const Number<int>& character) {
  if (character.scalar().staged == nullptr) return function(host(character));
  // Those of a signed `char` too, as in glibc.
  constexpr int kLowest = -128, kCount = 384;
  detail::Array results(i32, {kCount});
  for (int i = 0; i < kCount; ++i) results.as_mutable<int>()[i] = function(kLowest + i);
  const Number<bool> is_listed = cast<unsigned>(character) - static_cast<unsigned>(kLowest) < unsigned{kCount};
  const Integer place = cast<std::int64_t>(branchless(is_listed, character - kLowest, Number<int>(0)));
  const trace::Contents found = ops::apply(ir::Op::gather, {}, trace::Contents{results}, trace::contents_of(place));
  const Number<int> result(trace::scalar_of(trace::State::of(found, character.scalar().origin), number_type<int>()));
  return branchless(is_listed, result, character);
}

void require_address(const void* object) {
  Trace& trace = Trace::current();
  if (!trace.arrays.find_stand_in(object)) return;
  trace.arrays.require_on_host(object);
  fail_with_error("a tensor decides on the element that this points into; use a reference or an index instead");
}

}  // namespace graph::staging
