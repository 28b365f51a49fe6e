#include "trace/arrays/buffers.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>
#include <vector>

#include "operands/message.h"
#include "operands/sizes.h"
#include "trace/arrays/choices.h"
#include "trace/arrays/sequences.h"
#include "trace/arrays/tables.h"
#include "trace/arrays/texts.h"
#include "trace/hash.h"
#include "trace/numbers.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

using Backing = Storage::Backing;
using staging::Sequence;

constexpr NumberType kInteger = staging::number_type<std::int64_t>(), kByte = staging::number_type<unsigned char>();

/// An address for a cell of the container's that no object can have.
const void* cell_address(const void* container, std::uintptr_t tag) {
  return std::bit_cast<const void*>(number_of(container) | tag << 61U);
}

Contents constant_at(const void* first, NumberType type, std::size_t count) {
  Array numbers(type.dtype, {static_cast<std::int64_t>(count)});
  if (count > 0) std::memcpy(numbers.mutable_data(), first, count * type.bytes);
  return unplaced({std::move(numbers)});
}

/// Of the first number there.
Contents index_of(const Position& position) {
  const std::int64_t bytes = position.storage->packing->uniform->bytes;
  Position in_numbers = position;
  in_numbers.scale /= bytes;
  in_numbers.bias /= bytes;
  return contents_of(in_numbers.offset());
}

}  // namespace

BufferValue value_in(const BufferCells& cells, std::uint64_t site) {
  BufferValue value{site, cells.data->state, cells.size->state};
  for (const CellPtr& count : cells.counts) value.counts.push_back(count->state);
  return value;
}

std::uint64_t Buffers::site_of(const Sequence& sequence, const Packing& packing) {
  const auto dtype = static_cast<std::uint64_t>(packing.numbers.begin()->second.dtype);
  const std::uint64_t elements = mix(mix(dtype, packing.size), static_cast<std::uint64_t>(sequence.kind));
  return Fallbacks::site_of(mix(elements, sequence.assign != nullptr ? 0 : sequence.count));
}

std::uint64_t Buffers::site_of(const Sequence& sequence) {
  return site_of(sequence, *trace_.arrays.packing_of(sequence.element));
}

bool Buffers::are_in_use() const { return !trace_.specialisations.fallbacks.buffers.empty(); }

bool Buffers::is_in_use(const Sequence& sequence) {
  const Packing* packing = are_in_use() ? trace_.arrays.packing_of(sequence.element) : nullptr;
  if (packing == nullptr || !packing->uniform) return false;
  const std::uint64_t site = site_of(sequence, *packing);
  if (!trace_.specialisations.fallbacks.buffers.contains(site) || !trace_.fallbacks.stages_array(site)) return false;
  std::size_t& staged = trace_.specialisations.fallbacks.staged_elements;
  staged = std::max(staged, sequence.count * packing->numbers.size() + 1);
  return true;
}

void Buffers::start_using(std::uint64_t site) {
  if (trace_.fallbacks.stages_array(site) && trace_.specialisations.fallbacks.buffers.insert(site).second)
    throw Restart{};
}

bool Buffers::is_taken_whole(const Sequence& sequence) {
  if (is_in_use(sequence)) return true;
  const Packing* packing = trace_.arrays.packing_of(sequence.element);
  if (packing == nullptr || !packing->uniform) return false;
  if (sequence.kind != Sequence::Kind::array) {
    const bool keeps_changing = trace_.fallbacks.keeps_changing();
    if (keeps_changing && sequence.kind == Sequence::Kind::table && trace_.caller.has(sequence.container))
      start_using(site_of(sequence, *packing));
    return false;
  }
  const std::size_t numbers = sequence.count * packing->numbers.size();
  const bool may_change_length = sequence.assign != nullptr && trace_.caller.has(sequence.container) &&
                                 (numbers > Arrays::kFewNumbers || trace_.fallbacks.keeps_changing());
  if (numbers > kMostListedNumbers || may_change_length) start_using(site_of(sequence, *packing));
  return false;
}

std::shared_ptr<BufferCells> Buffers::make_cells(const Sequence& sequence, const BufferValue& value) {
  LocalRecord* owner = find_owner(trace_, sequence.container);
  if (owner == nullptr) return nullptr;
  const auto make = [&](std::uintptr_t tag, std::optional<NumberType> number, const State& state) {
    owner->cells.push_back(cell_address(sequence.container, tag));
    return trace_.memory.create(owner->cells.back(), number, state, owner->birth);
  };
  std::shared_ptr<BufferCells> cells = value.moved ? value.moved : std::make_shared<BufferCells>();
  *cells = {make(1, std::nullopt, value.data), make(2, kInteger, value.size)};
  for (const State& count : value.counts) {
    const std::size_t before = cells->counts.size();
    cells->counts.push_back(make(3 + before, before == 0 ? std::optional(kInteger) : std::nullopt, count));
  }
  cells->data->name = "the array";
  return cells_[sequence.container] = cells;
}

std::shared_ptr<BufferCells> Buffers::cells_of(const Sequence& sequence) {
  const auto found = cells_.find(sequence.container);
  if (found != cells_.end() && found->second->data->alive) return found->second;
  if (sequence.kind == Sequence::Kind::text) return make_cells(sequence, value_of_known_text(trace_, sequence));
  const Packing& packing = *trace_.arrays.packing_of(sequence.element);
  if (sequence.kind != Sequence::Kind::array) {
    // The host has filled it.
    if (sequence.count > 0) trace_.fallbacks.give_up(site_of(sequence));
    return make_cells(sequence, empty_value(sequence, packing));
  }
  const Contents data = constant_at(sequence.first, *packing.uniform, sequence.count * packing.numbers.size());
  return make_cells(sequence, {0, State::of(data), state_of(integer(sequence.count).scalar())});
}

void Buffers::discard(const Sequence& sequence) {
  for (const std::uintptr_t tag : {1, 2, 3, 4}) trace_.memory.destroy(cell_address(sequence.container, tag));
  cells_.erase(sequence.container);
}

void Buffers::backdate(const Sequence& sequence, std::uint64_t birth) {
  const std::shared_ptr<BufferCells> cells = cells_of(sequence);
  std::vector all = cells->counts;
  all.insert(all.end(), {cells->data, cells->size});
  for (const CellPtr& cell : all) {
    cell->birth = birth;
    trace_.states.write(cell, std::exchange(cell->state, {}));
  }
}

Integer Buffers::size_of(const BufferCells& cells) { return Integer(scalar_of(cells.size->state, kInteger)); }

Contents Buffers::data_of(const Position& position) {
  const Storage& storage = *position.storage;
  const State& data = storage.buffer->data->state;
  if (data.kind != State::Kind::value) trace_.fallbacks.give_up(storage.site);
  if (trace_.control.unwindings > 0)
    trace_.control.reads_while_unwinding.push_back(storage.vector != nullptr ? storage.vector : storage.start);
  return data.contents;
}

Scalar Buffers::read(const Position& position, NumberType type) {
  const State number = State::of(ops::apply(ir::Op::gather, {}, data_of(position), index_of(position)));
  // A string's characters are held as bytes.
  return type.bytes < dtype_size(type.dtype) ? staging::convert(scalar_of(number, kByte), type)
                                             : scalar_of(number, type);
}

void Buffers::write(const Position& position, const Contents& numbers) {
  const Contents data = data_of(position);
  const Contents window = ops::cast(ops::rank(numbers) == 0 ? ops::reshape(numbers, {1}) : numbers, ops::dtype(data));
  const Contents written = ops::apply(ir::Op::update, {}, data, window, index_of(position));
  trace_.states.write(position.storage->buffer->data, State::of(written));
}

Contents Buffers::read(const Position& position, const void* address, NumberType type, const Integer& count) {
  const Storage& storage = *position.storage;
  if (storage.backing == Backing::memory) return unplaced(trace_.arrays.memory.read(position, type, count));
  if (storage.backing == Backing::buffer) {
    if (!is_known(count)) trace_.sizes.note_origin(count.scalar().staged, count.scalar().origin);
    const Contents data = data_of(position);
    const ir::Dims shape{ops::size_in(contents_of(count))};
    if (position.is_known() && position.bias == 0) return ops::resize(data, shape);
    std::array operands{data, index_of(position)};
    return ops::apply_shaped(ir::Op::slice, operands, shape);
  }
  const auto known = static_cast<std::size_t>(staging::host(count));
  if (storage.backing == Backing::table && position.is_known()) return constant_at(position.address(), type, known);
  std::vector<Scalar> numbers;
  for (std::size_t i = 0; i < known; ++i)
    numbers.push_back(staging::load(static_cast<const char*>(address) + i * type.bytes, type));
  return packed(numbers, type);
}

std::shared_ptr<BufferCells> Buffers::cells_of_scattered(const Sequence& sequence) {
  std::shared_ptr<BufferCells> cells = cells_of(sequence);
  if (!cells) trace_.fallbacks.give_up(site_of(sequence));
  return cells;
}

BufferValue Buffers::value_of(const Sequence& sequence) {
  if (const std::optional<Row> row = row_at(trace_, sequence.container)) {
    BufferValue value = value_of_row(trace_, *row);
    value.site = site_of(sequence);
    return value;
  }
  if (sequence.kind == Sequence::Kind::table && trace_.caller.has(sequence.container))
    return value_of_callers_table(trace_, sequence);
  if (sequence.kind == Sequence::Kind::text) return value_of_text(trace_, sequence);
  if (sequence.kind != Sequence::Kind::array) return value_in(*cells_of_scattered(sequence), site_of(sequence));
  const Position start = trace_.arrays.start_of(sequence).value();
  const Storage& storage = *start.storage;
  if (storage.buffer && (storage.vector != nullptr || storage.bytes == sequence.count * sequence.element.size))
    return {site_of(sequence), storage.buffer->data->state, storage.buffer->size->state};
  const Packing& packing = *trace_.arrays.packing_of(sequence.element);
  const Integer length = sequence.assign != nullptr ? trace_.arrays.length_of(storage) : integer(sequence.count);
  const Integer count = packing.numbers.size() == 1 ? length : length * integer(packing.numbers.size());
  return {site_of(sequence), State::of(read(start, sequence.first, *packing.uniform, count)),
          state_of(length.scalar())};
}

BufferValue Buffers::take(const Sequence& sequence) {
  BufferValue value = value_of(sequence);
  value.moved = cells_of(sequence);
  discard(sequence);
  return value;
}

void Buffers::initialise(const Sequence& sequence, const BufferValue& value) {
  if (!make_cells(sequence, value)) trace_.fallbacks.give_up(value.site);
  // A copy of the caller's has the rows that this call brought.
  if (sequence.kind == Sequence::Kind::table) sequence.assign(const_cast<void*>(sequence.container), nullptr, 0, 0);
}

void Buffers::assign(const Sequence& sequence, const BufferValue& value) {
  const std::optional<Row> row = row_at(trace_, sequence.container);
  if (row && row->index) return LocalTable(trace_, *row->start.storage).assign(*row->index, value);
  if (sequence.kind == Sequence::Kind::table && trace_.caller.has(sequence.container))
    return assign_to_callers_table(trace_, sequence, value);
  if (sequence.kind != Sequence::Kind::array) {
    const std::shared_ptr<BufferCells> cells = cells_of_scattered(sequence);
    State data = value.data;
    // Paths that give a string different texts must still agree in its type.
    if (sequence.kind == Sequence::Kind::text && data.kind == State::Kind::value) {
      const ops::Dim room = ops::shape(data.contents).front();
      if (!room.is_open())
        data.contents = ops::resize(data.contents, {ops::size_in(trace_.staged(ops::value_of(room)))});
    }
    trace_.states.write(cells->data, std::move(data));
    trace_.states.write(cells->size, value.size);
    for (std::size_t i = 0; i < value.counts.size(); ++i) trace_.states.write(cells->counts[i], value.counts[i]);
    return;
  }
  const Position start = row ? row->start : trace_.arrays.start_of(sequence).value();
  const Storage& storage = *start.storage;
  if (storage.buffer && (storage.vector != nullptr || storage.bytes == sequence.count * sequence.element.size)) {
    trace_.states.write(storage.buffer->data, value.data);
    trace_.states.write(storage.buffer->size, value.size);
    return;
  }
  if (value.data.kind != State::Kind::value) trace_.fallbacks.give_up(value.site);
  const Packing& packing = *trace_.arrays.packing_of(sequence.element);
  const Integer length = row                          ? row->length
                         : sequence.assign != nullptr ? trace_.arrays.length_of(storage)
                                                      : integer(sequence.count);
  require_same_size(Integer(scalar_of(value.size, kInteger)), length);
  const Integer count = packing.numbers.size() == 1 ? length : length * integer(packing.numbers.size());
  const Contents data = ops::resize(value.data.contents, {ops::size_in(contents_of(count))});
  if (storage.backing == Backing::memory) return trace_.arrays.memory.write(start, data, *packing.uniform);
  if (storage.backing == Backing::buffer) return write(start, data);
  for (std::int64_t i = 0; i < staging::host(count); ++i) {
    const State number =
        State::of(ops::apply(ir::Op::gather, {}, data, contents_of(i)), Fallbacks::origin_of(value.site, false));
    trace_.states.set({static_cast<const char*>(sequence.first) + i * packing.uniform->bytes, packing.uniform}, number);
  }
}

}  // namespace graph::trace
