#include "trace/arrays/tables.h"

#include <utility>

#include "graph/staging/algorithms/ranges.hpp"
#include "operands/sizes.h"
#include "trace/arrays/choices.h"
#include "trace/numbers.h"
#include "trace/trace.h"

namespace graph::trace {
namespace {

constexpr NumberType kInteger = staging::number_type<std::int64_t>();
/// Among the buffer's counts.
constexpr std::size_t kRows = 0, kFields = 1;

Integer integer_in(const State& state) { return Integer(scalar_of(state, kInteger)); }

State no_numbers(DType dtype) { return State::of(unplaced({Array(dtype, {0})})); }

Storage storage_for(Trace& trace, const Packing& packing, const BufferValue& value) {
  const auto cell = [&](std::optional<NumberType> number, const State& state) {
    return trace.memory.create(&trace.stand_ins.numbers.emplace_back(), number, state, trace.memory.tick());
  };
  Storage storage{nullptr, 0, &packing, Storage::Backing::buffer, value.site};
  storage.buffer = std::make_shared<BufferCells>(
      BufferCells{cell(std::nullopt, value.data),
                  cell(kInteger, value.size),
                  {cell(kInteger, value.counts[kRows]), cell(std::nullopt, value.counts[kFields])}});
  storage.vector = storage.buffer.get();
  return storage;
}

}  // namespace

BufferValue empty_value(const staging::Sequence& scattered, const Packing& packing) {
  const State zero = state_of(Integer(0).scalar());
  BufferValue value{
      Buffers::site_of(scattered, packing), no_numbers(packing.numbers.begin()->second.dtype), zero, {zero}};
  if (scattered.kind == staging::Sequence::Kind::table) value.counts.push_back(no_numbers(i64));
  return value;
}

void require_same_size(const Integer& given, const Integer& callers) {
  ops::require_sizes(state_of((given == callers).scalar()).contents,
                     "this changes the size of a vector that outlives the call, which only the caller can do; ",
                     "give it its size before the call, or return the new vector");
}

LocalTable::LocalTable(Trace& trace, Storage storage) : trace_(trace) {
  storage.row_size = 0;
  elements_ = std::make_shared<const Storage>(std::move(storage));
}

LocalTable::LocalTable(Trace& trace, const Packing& packing, const BufferValue& value)
    : LocalTable(trace, storage_for(trace, packing, value)) {}

Contents LocalTable::tensor_in(const State& state) const {
  if (state.kind != State::Kind::value) trace_.fallbacks.give_up(elements_->site);
  return state.contents;
}

Integer LocalTable::numbers_in(const Integer& elements) const {
  const std::size_t each = elements_->packing->numbers.size();
  return each == 1 ? elements : elements * integer(each);
}

Integer LocalTable::rows() const { return integer_in(elements_->buffer->counts[kRows]->state); }

Integer LocalTable::field(const Integer& row, Field which) const {
  const Integer place = row * static_cast<std::int64_t>(Field::count) + static_cast<std::int64_t>(which);
  const Contents fields = trace_.staged(tensor_in(elements_->buffer->counts[kFields]->state));
  return integer_in(State::of(ops::apply(ir::Op::gather, {}, fields, contents_of(place)),
                              join(Fallbacks::origin_of(elements_->site, false), row.scalar().origin)));
}

void LocalTable::set_field(const Integer& row, Field which, const Integer& value) const {
  const Integer place = row * static_cast<std::int64_t>(Field::count) + static_cast<std::int64_t>(which);
  const CellPtr& fields = elements_->buffer->counts[kFields];
  trace_.states.write(fields, State::of(ops::apply(ir::Op::update, {}, tensor_in(fields->state),
                                                   ops::reshape(contents_of(value), {1}), contents_of(place))));
}

Position LocalTable::start_of(const Integer& row) const {
  return Position{elements_}.moved(field(row, Field::start), elements_->packing->size);
}

void LocalTable::grow(const CellPtr& tensor, const Integer& numbers) const {
  const Contents before = tensor_in(tensor->state);
  // Its size is open even where it is known, so that any two tables agree in type.
  const ops::Dim have = ops::shape(before).front(), need = ops::size_in(trace_.staged(contents_of(numbers)));
  const ops::Dim doubled = ops::combined(ir::Op::maximum, need, ops::combined(ir::Op::multiply, have, 2));
  trace_.states.write(tensor,
                      State::of(ops::resize(before, {ops::chosen(ops::is_at_most(need, have), have, doubled)})));
}

void LocalTable::allocate(const Integer& row, const Integer& capacity) const {
  const BufferCells& cells = *elements_->buffer;
  const Integer start = integer_in(cells.size->state), end = start + capacity;
  grow(cells.data, numbers_in(end));
  trace_.states.write(cells.size, state_of(end.scalar()));
  set_field(row, Field::start, start);
  set_field(row, Field::capacity, capacity);
}

void LocalTable::write(const Integer& row, const BufferValue& value) const {
  const Integer length = integer_in(value.size);
  trace_.arrays.buffers.write(start_of(row),
                              ops::resize(tensor_in(value.data), {ops::size_in(contents_of(numbers_in(length)))}));
  set_length(row, length);
}

void LocalTable::clear() const {
  keep_rows(0);
  trace_.states.write(elements_->buffer->size, state_of(Integer(0).scalar()));
}

void LocalTable::keep_rows(const Integer& count) const {
  trace_.states.write(elements_->buffer->counts[kRows], state_of(count.scalar()));
}

void LocalTable::append(const BufferValue& row) const {
  const Integer last = rows();
  grow(elements_->buffer->counts[kFields], (last + 1) * static_cast<std::int64_t>(Field::count));
  keep_rows(last + 1);
  allocate(last, integer_in(row.size));
  write(last, row);
}

void LocalTable::swap(const Integer& row, const Integer& other) const {
  for (const Field which : {Field::start, Field::length, Field::capacity}) {
    const Integer first = field(row, which), second = field(other, which);
    set_field(row, which, second);
    set_field(other, which, first);
  }
}

void LocalTable::make_room(const Integer& row, const Integer& capacity, bool doubles) const {
  const Integer have = field(row, Field::capacity);
  staging::algorithms::when(have < capacity, [&] {
    const Integer length = length_of(row);
    const Contents numbers = trace_.arrays.buffers.read(
        start_of(row), nullptr, elements_->packing->numbers.begin()->second, numbers_in(length));
    allocate(row, doubles ? branchless(capacity < have * 2, have * 2, capacity) : capacity);
    trace_.arrays.buffers.write(start_of(row), numbers);
  });
}

void LocalTable::assign(const Integer& row, const BufferValue& value) const {
  const Integer length = integer_in(value.size);
  staging::algorithms::when(field(row, Field::capacity) < length, [&] { allocate(row, length); });
  write(row, value);
}

}  // namespace graph::trace
