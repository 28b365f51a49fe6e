// Moves and swaps that cannot hand a buffer over, because staged control decides on them or the object is the caller's.
// They copy the values, and mark what eager code would then find changed. A mark is a `bool` cell, so it follows the
// paths as any number does, and only a run that meets a mark fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "graph/staging/moves.hpp"
#include "trace/cell.h"
#include "trace/handovers.h"

namespace graph::trace {

class Layout;
class Trace;

class Moves {
 public:
  explicit Moves(Trace& owner) : trace_(owner) {}

  /// With `is_real`, its containers have really been emptied, and only its tensors need marks.
  void mark(const staging::Object& source, bool is_real, staging::Emptying empty);

  void require_tensor(const void* tensor);
  void copy_tensor_mark(const void* to, const void* from);
  void clear_tensor_mark(const void* tensor);
  void require_containers(std::span<const void* const> nodes);
  void clear_container_marks(std::span<const void* const> nodes);

  /// The elements of `from` have been copied to `to`, where eager code would have left them in place.
  void redirect_references(const staging::Object& from, const staging::Object& to, bool both_ways);
  void require_current(const staging::Borrow::Referent& borrow);

  void mark_swapped(const staging::Object& a, const staging::Object& b, staging::Swapping swap);
  void mark_passed(const staging::Object& from, const staging::Object& to, staging::Swapping swap);
  /// Whether every run that gets here has moved from the tensor. A run fails here if only some have.
  bool is_emptied(const void* tensor);

  /// Appends the outcome of each handover, for an exit of the graph.
  void add_outcomes(std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations);
  /// At the end of the trace. Fails the runs that leave an object of the caller's empty only in part.
  void require_whole_moves();

  std::vector<Handover> handovers;
  std::vector<staging::Borrow::Referent*> borrows;

 private:
  /// `birth` tells the marked object from a later one at its address.
  struct Mark {
    CellPtr flag;
    std::uint64_t birth;
    Origin control{};
  };
  using Marks = std::unordered_map<const void*, Mark>;
  /// What decides the outcome of a handover: the marks of a move, or the one cell of a swap.
  struct Outcome {
    std::vector<CellPtr> cells;
    ir::Location location;
    std::vector<const void*> nodes;
  };

  Mark& mark_at(Marks& marks, const void* address, std::uint64_t birth);
  Mark* tensor_mark(const void* tensor);
  Mark* container_mark(const void* node);
  /// Says whose buffers the object should have, as the position of a handover. Null if it has none of the caller's.
  CellPtr buffers_cell(const staging::Object& object, staging::Swapping swap, bool is_needed);
  staging::Number<bool> are_all_set(std::span<const CellPtr> flags);
  void require_unset(const CellPtr& flag, const char* message);
  void require_no_pointer_into(const std::unordered_map<const void*, const void*>& moved);

  Trace& trace_;
  Marks tensors_, containers_, stale_, buffers_;
  std::vector<Outcome> outcomes_;
  // One state each, so that a mark that is set and cleared again counts as unchanged.
  State no_buffers_ = State::of({Array::scalar(Handover::kUntouched)});
  State set_ = State::of({Array::scalar(true)}), unset_ = State::of({Array::scalar(false)});
};

}  // namespace graph::trace
