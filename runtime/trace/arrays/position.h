// A place in an array, while tracing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "trace/arrays/packing.h"
#include "trace/caller/signature.h"

namespace graph::trace {

using Integer = staging::Number<std::int64_t>;

inline Integer integer(std::size_t known) { return static_cast<std::int64_t>(known); }
inline bool is_known(const Integer& x) { return x.scalar().staged == nullptr; }
inline Contents contents_of(const Integer& x) {
  return is_known(x) ? Contents{Array::scalar(staging::host(x))} : Contents{{}, x.scalar().staged};
}

/// A local array as one value: a 1-d tensor of its numbers, which may have room for more, and how many elements it has.
struct BufferCells {
  CellPtr data, size;
  std::vector<CellPtr> counts{};  ///< The rest of a scattered container's `Sequence::Counts`.
};

/// A whole array, with all the arrays inside its elements.
struct Storage {
  /// How an element is reached when its index is staged.
  enum class Backing : std::uint8_t {
    table,   ///< It is constant: by a gather.
    cells,   ///< Each number has its cell: by a choice among them.
    memory,  ///< It is the caller's: where it lies.
    buffer,  ///< It is a local: in its `BufferCells`.
  };

  const char* start;       ///< In the call that is traced.
  std::size_t bytes;       ///< The same. Zero when only the run knows.
  const Packing* packing;  ///< Null for a table.
  Backing backing;
  std::uint64_t site;            ///< See `trace/fallbacks.h`.
  const void* vector = nullptr;  ///< Set if its length is staged.
  /// It is what a pointer from outside points into, so its extent is not known, or only by a span's `length`.
  bool is_outside = false, is_of_span = false;
  std::optional<Scalar> length{};  ///< Of the caller's, in elements. It is known, or an input.
  Anchor anchor{};                 ///< Of the caller's.
  std::shared_ptr<BufferCells> buffer{};
  /// Set if the storage would be a buffer, were that site in use.
  std::optional<std::uint64_t> buffer_site{};
  /// Set where a position stands for a row of a table, and not for an element: the size of a row as an object.
  std::size_t row_size = 0;

  /// Whether its elements have addresses that a twin may hold.
  bool has_addresses() const { return vector == nullptr && !is_outside; }
};

/// `index * scale + bias` bytes into a storage.
struct Position {
  bool is_known() const { return !moving && trace::is_known(index); }
  bool may_be_null() const { return moving_null || is_null.scalar().staged != nullptr || is_null.scalar().bits != 0; }
  Integer offset() const;
  Position moved(const Integer& count, std::size_t size) const;
  Position shifted(std::ptrdiff_t bytes) const {
    Position other = *this;
    other.bias += bytes;
    return other;
  }
  /// With the index that a moving one has now.
  Position fixed() const;
  /// With its index made known.
  Position on_host() const;
  const void* address() const { return storage->start + bias; }

  std::shared_ptr<const Storage> storage;
  Integer index = 0;  ///< Zero if it is known.
  std::int64_t scale = 0, bias = 0;
  /// The part of the storage that it is certain to be in. `high` is zero for all of it.
  std::size_t low = 0, high = 0;
  /// Set for that of a pointer variable which staged control changes. It has the index.
  CellPtr moving{};
  /// Whether the pointer is null instead. A moving one has that in a cell, once staged control can make it so.
  staging::Number<bool> is_null = false;
  CellPtr moving_null{};
};

}  // namespace graph::trace
