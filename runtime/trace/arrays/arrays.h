// Arrays while tracing. A pointer or reference to an element holds the element's own address where the host knows that.
// Otherwise it holds the address of a *stand-in*: blank memory that stands for a position in a storage. So fields,
// inner arrays and methods of an element need no rewriting, and a number in a stand-in is read and written in its
// array.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "trace/arrays/buffers.h"
#include "trace/arrays/memory_accesses.h"
#include "trace/arrays/position.h"

namespace graph::trace {

class Layout;
class Trace;

class Arrays {
 public:
  explicit Arrays(Trace& trace) : buffers(trace), memory(trace), trace_(trace) {}

  /// A local array with more numbers than this is a buffer once its index is staged. A smaller one chooses among cells.
  static constexpr std::size_t kFewNumbers = 16;

  // Finding the array behind an address: `storages.cpp`.

  /// Null unless the element is flat.
  const Packing* packing_of(const staging::ArrayElement& element);
  /// The start of a vector or an array, which is thereby announced. Nothing unless its elements are flat.
  std::optional<Position> start_of(const staging::Sequence& sequence);
  /// What a pointer to a flat element points to.
  Position position_of(const void* pointer, const Packing& packing);
  /// Nothing unless the number at this address has no cell, and is reached through its array.
  std::optional<Position> indirect(const void* address);
  Integer length_of(const Storage& storage);

  // Stand-ins: `arrays.cpp`.

  /// As it was made, so it may be moving.
  std::optional<Position> find_stand_in(const void* address) const;
  const void* stand_in(Position position, std::size_t size);
  const void* pointer_to(Position position, std::size_t size);
  /// The element there. The position is in range.
  const void* element_at(Position position, std::size_t size);
  /// Fails the runs in which an element there would not lie in its array.
  void require_in_range(const Position& position, std::size_t size);
  Scalar read(const Position& position, NumberType type);
  void write(const Position& position, const Scalar& value);
  /// Of numbers that were read there.
  Origin origin_at(const Position& position) const;
  /// The host needs the object at this address where it lies. Restarts the trace if that is in a staged array.
  void require_on_host(const void* address);
  /// For a stand-in in an array of the caller's.
  std::optional<Anchor> anchor(const void* address);

  // Pointers that objects hold: `cursors.cpp`.

  bool has_stand_ins() const { return !stand_ins_.empty(); }
  /// Parts the pointers of a new copy from the variables that it was made of.
  void detach(const Layout& copy);
  /// Makes the pointers of `to` point where those of `from` do, on this path alone. Returns false, having done nothing,
  /// if the objects differ in anything else, or the host can simply overwrite them.
  bool move_cursors(const Layout& to, const Layout& from);
  /// Lets the pointers of a result, whose local was born at `birth`, outlive the branch that made them.
  void backdate(const Layout& result, std::uint64_t birth);
  /// The same for a reference.
  const void* outliving(const void* address, std::size_t size, std::uint64_t birth);
  /// Gives the pointers their elements' own addresses, for code that was not converted.
  void make_real(const Layout& object);
  /// The elements of the object's vectors are copied in place of a move, which a staged pointer cannot follow.
  void require_no_position_in(const Layout& object);

  Buffers buffers;
  MemoryAccesses memory;

 private:
  struct StandIn {
    Position position;
    std::vector<std::max_align_t> bytes;
  };

  std::optional<Position> in_callers_array(const void* address, const Packing* pointee);
  std::optional<Position> in_local_array(const void* address);
  std::optional<Position> past_end(const void* pointer);
  Position start_of_local(const staging::Sequence& sequence);
  const void* element_outside(Position position, std::size_t size);

  Trace& trace_;
  std::map<std::uintptr_t, StandIn> stand_ins_;
  std::unordered_map<staging::Walk, std::optional<Packing>> packings_;
};

}  // namespace graph::trace
