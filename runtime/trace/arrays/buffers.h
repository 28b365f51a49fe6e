// Local arrays that the graph holds as one tensor each, so that they cost nothing for each element.
//
// Whether an array is such a *buffer* goes by its type, and so a copy is one if its source is. A type starts with a
// cell for each number, is made a buffer when that would spare unrolling, and goes back if the host needs what is in
// one.
#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "trace/arrays/position.h"

namespace graph::trace {

class Trace;

/// All that a buffer holds.
struct BufferValue {
  std::uint64_t site;
  State data, size;
  std::vector<State> counts{};
  std::shared_ptr<BufferCells> moved{};  ///< Set if it is really moved, and pointers into it go along.
};

BufferValue value_in(const BufferCells& cells, std::uint64_t site);

class Buffers {
 public:
  explicit Buffers(Trace& trace) : trace_(trace) {}

  /// An array with more numbers than this is not listed number by number, if that can be helped.
  static constexpr std::size_t kMostListedNumbers = 256;

  static std::uint64_t site_of(const staging::Sequence& sequence, const Packing& packing);
  std::uint64_t site_of(const staging::Sequence& sequence);
  bool are_in_use() const;
  bool is_in_use(const staging::Sequence& sequence);
  /// Restarts the trace, unless the site is in use already or has fallen back.
  void start_using(std::uint64_t site);
  /// Whether a walk takes the array as one value. One that would be costly to list starts being a buffer here.
  bool is_taken_whole(const staging::Sequence& sequence);

  /// They are made on first use, from what the object itself holds. Null for a temporary that no `Held` has.
  std::shared_ptr<BufferCells> cells_of(const staging::Sequence& sequence);
  /// The object is about to be overwritten, and then itself holds its elements.
  void discard(const staging::Sequence& sequence);
  void backdate(const staging::Sequence& sequence, std::uint64_t birth);

  // For any array of a type that is in use, the caller's too.
  BufferValue value_of(const staging::Sequence& sequence);
  /// The same for a local that is about to be moved from.
  BufferValue take(const staging::Sequence& sequence);
  void assign(const staging::Sequence& sequence, const BufferValue& value);
  /// For a local that has just been made or overwritten.
  void initialise(const staging::Sequence& sequence, const BufferValue& value);

  Integer size_of(const BufferCells& cells);
  Scalar read(const Position& position, NumberType type);
  /// One number, or a 1-d tensor.
  void write(const Position& position, const Contents& numbers);
  /// A 1-d tensor of the numbers from the position on, whatever backs them. `address` is a pointer to them.
  Contents read(const Position& position, const void* address, NumberType type, const Integer& count);

 private:
  std::shared_ptr<BufferCells> make_cells(const staging::Sequence& sequence, const BufferValue& value);
  /// Only a local has any, so this restarts the trace for another.
  std::shared_ptr<BufferCells> cells_of_scattered(const staging::Sequence& sequence);
  Contents data_of(const Position& position);

  Trace& trace_;
  std::unordered_map<const void*, std::shared_ptr<BufferCells>> cells_;  ///< By the address of their container.
};

}  // namespace graph::trace
