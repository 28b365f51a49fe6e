// Moves and swaps that cannot hand a buffer over, because staged control decides on them or the object is the caller's.
// They copy the values, and mark what eager code would then find changed. A mark is a `bool` cell, so it follows the
// paths as any number does, and only a run that meets a mark fails.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "graph/staging/moves.hpp"
#include "trace/cell.h"
#include "trace/objects/handovers.h"
#include "trace/objects/lineage.h"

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

  /// Which buffer of the caller's eager code would have in a container, by the address of its first element.
  using Carried = std::vector<std::pair<const void*, State>>;
  void pass_buffers(const staging::Object& from, const staging::Object& to, bool both_ways);
  /// Before and after a real move.
  void pick_up_buffers(const Layout& source, Carried& carried);
  void put_down_buffers(const staging::Object& target, const Carried& carried);
  void note_result(const staging::Object& result);

  /// Whether every run that gets here has moved from the tensor. A run fails here if only some have.
  bool is_emptied(const void* tensor);

  /// Appends the outcomes of the handovers, for an exit of the graph.
  void add_outcomes(std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations);
  /// Where the host can see them. Fails the runs that leave an object of the caller's empty only in part.
  void require_whole_moves();

  std::vector<Handover> handovers;
  Lineage lineage;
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
    State own{};  ///< Of a container that has its own buffer.
  };

  Mark& mark_at(Marks& marks, const void* address, std::uint64_t birth);
  Mark* tensor_mark(const void* tensor);
  Mark* container_mark(const void* node);
  /// Says whose buffer the container should have, as the position of a handover. Null if it has none of the caller's.
  CellPtr buffer_cell(const staging::Buffer& buffer, bool is_needed);
  CellPtr new_buffer_cell(const State& state, std::uint64_t birth);
  staging::Number<bool> are_all_set(std::span<const CellPtr> flags);
  void require_unset(const CellPtr& flag, const char* message);
  void require_no_pointer_into(const std::unordered_set<std::uint64_t>& positions);

  Trace& trace_;
  Marks tensors_, containers_, stale_, buffers_;
  std::vector<Outcome> outcomes_;
  // One state each, so that a mark that is set and cleared again counts as unchanged.
  State no_buffer_ = State::of({Array::scalar(Handover::kUntouched)});
  State set_ = State::of({Array::scalar(true)}), unset_ = State::of({Array::scalar(false)});
};

}  // namespace graph::trace
