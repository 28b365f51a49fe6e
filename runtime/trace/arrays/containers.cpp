// The elements and the size of a vector or an array.
#include "graph/staging/algorithms/ranges.hpp"
#include "graph/staging/arrays.hpp"
#include "operands/sizes.h"
#include "trace/arrays/choices.h"
#include "trace/arrays/sequences.h"
#include "trace/arrays/tables.h"
#include "trace/numbers.h"
#include "trace/objects/layout.h"
#include "trace/objects/objects.h"
#include "trace/trace.h"

namespace graph::staging {
namespace {

using ir::Op;
using trace::Integer;
using trace::Position;
using trace::State;
using trace::Trace;

/// A vector or an array, with its start if its elements are flat.
struct Container {
  explicit Container(Object object)
      : trace(Trace::current()),
        sequence(trace::sequence_in(object.walk_at, object.address)),
        row(trace::row_at(trace, sequence.container)),
        start(row ? row->start : trace.arrays.start_of(sequence)) {
    if (start) return;
    require_intact(object.address);
    read_structure(object);
  }

  Integer length() const {
    if (row) return row->length;
    const bool is_staged = start && sequence.assign != nullptr;
    return is_staged ? trace.arrays.length_of(*start->storage) : trace::integer(sequence.count);
  }

  Trace& trace;
  const Sequence sequence;
  const std::optional<trace::Row> row;
  const std::optional<Position> start;
};

/// A local vector that is a buffer, or a row of one.
struct Growing : Container {
  using Container::Container;

  bool is_row() const { return row.has_value(); }
  trace::LocalTable table() const { return {trace, *start->storage}; }
  Integer index() const { return row.value().index.value(); }

  const trace::BufferCells& cells() const { return *start->storage->buffer; }
  const trace::Packing& packing() const { return *start->storage->packing; }
  ops::Dim numbers_in(const Integer& elements) const {
    const std::size_t each = packing().numbers.size();
    return ops::size_in(trace::contents_of(each == 1 ? elements : elements * trace::integer(each)));
  }
  ops::Operand data() const {
    if (cells().data->state.kind != State::Kind::value) trace.fallbacks.give_up(start->storage->site);
    return cells().data->state.contents;
  }
  void set_data(const ops::Operand& data) const { trace.states.write(cells().data, State::of(data)); }
};

}  // namespace

Length length_of(Object container) { return cast<std::size_t>(Container(container).length()); }

const void* first_of(Object container) {
  const Container whole(container);
  const bool is_null = whole.sequence.first == nullptr && (!whole.start || whole.start->storage->has_addresses());
  if (!whole.start || is_null) return whole.sequence.first;
  return whole.trace.arrays.pointer_to(*whole.start, whole.sequence.element.size);
}

const void* element_of(Object container, const Offset& index) {
  const Container whole(container);
  const std::size_t size = whole.sequence.element.size;
  const Offset wanted = whole.start ? index : Offset(host(index));
  require_index(wanted, cast<std::size_t>(whole.length()));
  if (!whole.start) return static_cast<const char*>(whole.sequence.first) + host(wanted) * size;
  // An empty array has no element to stand for.
  if (trace::is_known(whole.length()) && host(whole.length()) == 0) end_path();
  Position position = whole.start->moved(index, size);
  if (whole.start->is_known() && whole.sequence.assign == nullptr) {
    position.low = static_cast<std::size_t>(whole.start->bias);
    position.high = position.low + whole.sequence.count * size;
  }
  return whole.trace.arrays.element_at(std::move(position), size);
}

bool has_staged_size(Object vector, const Length& size) {
  Trace& trace = Trace::current();
  const Sequence sequence = trace::sequence_in(vector.walk_at, vector.address);
  if (const std::optional<trace::Row> row = trace::row_at(trace, vector.address))
    return row->index && sequence.kind == Sequence::Kind::array;
  const trace::Packing* packing = trace.arrays.packing_of(sequence.element);
  const trace::LocalRecord* owner =
      packing != nullptr && packing->uniform ? find_owner(trace, vector.address) : nullptr;
  if (owner == nullptr) return false;
  if (trace.arrays.buffers.is_in_use(sequence)) return true;
  const bool is_large = size.scalar().staged != nullptr || host(size) > trace::Buffers::kMostListedNumbers;
  if (is_large || control_over(trace, *owner).kind != Origin::Kind::host)
    trace.arrays.buffers.start_using(trace.arrays.buffers.site_of(sequence));
  return false;
}

void set_size(Object vector, const Length& size) {
  const Growing whole(vector);
  if (whole.is_row()) return whole.table().set_length(whole.index(), cast<std::int64_t>(size));
  whole.trace.states.write(whole.cells().size, trace::state_of(cast<std::int64_t>(size).scalar()));
}

void make_room(Object vector, const Length& capacity, bool doubles) {
  const Growing whole(vector);
  if (whole.is_row()) return whole.table().make_room(whole.index(), cast<std::int64_t>(capacity), doubles);
  const ops::Operand data = whole.data();
  const ops::Dim have = ops::shape(data).front(), need = whole.numbers_in(cast<std::int64_t>(capacity));
  const ops::Operand suffices = ops::is_at_most(need, have);
  if (ops::surely(suffices)) return;
  const ops::Dim grown = doubles ? ops::combined(Op::maximum, need, ops::combined(Op::multiply, have, 2)) : need;
  ops::Dim room = ops::chosen(suffices, have, grown);
  // Paths that grow it by different amounts must still agree in its type.
  const bool is_certain = control_since(whole.trace, whole.cells().data->birth).kind == Origin::Kind::host;
  if (!is_certain && !room.is_open()) room = ops::size_in(whole.trace.staged(ops::value_of(room)));
  whole.set_data(ops::resize(data, {room}));
}

void fill_from(Object vector, const Length& first, Object value) {
  const Growing whole(vector);
  const NumberType type = *whole.packing().uniform;
  std::vector<Scalar> numbers;
  for (const auto& [offset, each] : whole.packing().numbers) {
    numbers.push_back(load(static_cast<const char*>(value.address) + offset, type));
  }
  if (whole.is_row()) {
    return algorithms::for_indices(cast<std::ptrdiff_t>(first), whole.length(), [&](const Offset& i) {
      whole.trace.arrays.buffers.write(whole.start->moved(i, whole.packing().size), trace::packed(numbers, type));
    });
  }
  const ops::Operand data = whole.data();
  const ops::Dims shape = ops::shape(data);
  const auto positions = [&] { return ops::iota(shape.front(), i64); };
  const ops::Operand filling =
      numbers.size() == 1 ? trace::state_of(numbers.front()).contents
                          : ops::apply(Op::gather, {}, trace::packed(numbers, type),
                                       ops::map(Op::remainder, positions(), ops::constant(numbers.size(), i64)));
  const ops::Dim kept = whole.numbers_in(cast<std::int64_t>(first));
  if (kept == 0) return whole.set_data(ops::broadcast(filling, shape));
  whole.set_data(ops::select(ops::map(Op::less, positions(), ops::value_of(kept)), data, filling));
}

void require_plain(Object container) {
  Trace& trace = Trace::current();
  const Sequence sequence = trace::sequence_in(container.walk_at, container.address);
  trace::require_real_row(trace, container.address);
  trace::require_real_bits(trace, sequence);
  if (trace.arrays.buffers.is_in_use(sequence) && find_owner(trace, container.address) != nullptr)
    trace.fallbacks.give_up(trace.arrays.buffers.site_of(sequence));
}

}  // namespace graph::staging
