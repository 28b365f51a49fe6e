// A local vector of vectors that is a buffer. The buffer is a heap for the rows, which a second tensor describes. So a
// row grows, and two are swapped, as they do eagerly: positions follow the elements, and the other rows stay where they
// are. Room that a row has left is not used again until the table is cleared.
#pragma once

#include <cstdint>

#include "trace/arrays/buffers.h"

namespace graph::trace {

BufferValue empty_value(const staging::Sequence& scattered, const Packing& packing);
/// Fails the runs in which an assignment would resize a vector of the caller's.
void require_same_size(const Integer& given, const Integer& callers);

class LocalTable {
 public:
  LocalTable(Trace& trace, Storage storage);
  /// One that no object holds.
  LocalTable(Trace& trace, const Packing& packing, const BufferValue& value);

  Integer rows() const;
  Position start_of(const Integer& row) const;
  Integer length_of(const Integer& row) const { return field(row, Field::length); }
  BufferValue value() const { return value_in(*elements_->buffer, elements_->site); }

  void clear() const;
  /// To no more than it has.
  void keep_rows(const Integer& count) const;
  void append(const BufferValue& row) const;
  void swap(const Integer& row, const Integer& other) const;

  // These change one row.
  void set_length(const Integer& row, const Integer& length) const { set_field(row, Field::length, length); }
  void make_room(const Integer& row, const Integer& capacity, bool doubles) const;
  void assign(const Integer& row, const BufferValue& value) const;

 private:
  enum class Field : std::uint8_t { start, length, capacity, count };

  Integer field(const Integer& row, Field which) const;
  void set_field(const Integer& row, Field which, const Integer& value) const;
  /// Gives the row new room at the end of the heap.
  void allocate(const Integer& row, const Integer& capacity) const;
  void write(const Integer& row, const BufferValue& value) const;
  Contents tensor_in(const State& state) const;
  void grow(const CellPtr& tensor, const Integer& numbers) const;
  Integer numbers_in(const Integer& elements) const;

  Trace& trace_;
  std::shared_ptr<const Storage> elements_;
};

}  // namespace graph::trace
