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

namespace graph::trace {

class Layout;
class Trace;

/// An object of the caller's that a call moves from when its run has ended.
struct Emptied {
  std::size_t anchor;
  staging::Emptying empty;
};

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

  /// At the end of the trace. Adds a check for an object of the caller's that only some runs move from.
  std::vector<Emptied> finish();

  std::vector<staging::Borrow::Referent*> borrows;

 private:
  /// `birth` tells the marked object from a later one at its address.
  struct Mark {
    CellPtr flag;
    std::uint64_t birth;
    Origin control{};
  };
  using Marks = std::unordered_map<const void*, Mark>;
  struct Taken {
    Emptied emptied;
    std::vector<CellPtr> flags;
    ir::Location location;
  };

  Mark& mark_at(Marks& marks, const void* address, std::uint64_t birth);
  Mark* tensor_mark(const void* tensor);
  Mark* container_mark(const void* node);
  void require_unset(const CellPtr& flag, const char* message);
  void require_no_pointer_into(const std::unordered_map<const void*, const void*>& moved);

  Trace& trace_;
  Marks tensors_, containers_, stale_;
  std::vector<Taken> taken_;
  // One state each, so that a mark that is set and cleared again counts as unchanged.
  State set_ = State::of({Array::scalar(true)}), unset_ = State::of({Array::scalar(false)});
};

}  // namespace graph::trace
