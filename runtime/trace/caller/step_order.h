#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "trace/caller/footprint.h"

namespace graph::trace {

/// The steps of a footprint while it is traced, in the order of their first use. A loop's body is traced in several
/// passes, and only the last one's order counts, since only its guards are kept.
class StepOrder {
 public:
  using Id = std::size_t;
  /// In place of a step, for an extent that is known from the start.
  static constexpr Id kNone = ~Id{0};

  explicit StepOrder(const Guards& guards) : guards_(guards) {}

  /// `parent` finds the memory that the step reads.
  Id add(Footprint::Step step, Id parent);
  /// Puts the step behind the guards so far, unless it has a place already.
  void use(Id step);
  template <class Kind>
  Kind& get(Id step) {
    return std::get<Kind>(entries_[step].step);
  }
  /// Has `step` run right after whichever of the two comes later.
  void add_after(Id first, Id second, Footprint::Step step) { followers_.push_back({first, second, std::move(step)}); }

  /// Has a host call count as a change to what the graph needs if it changes what this step read before `time`.
  void need_until(Id step, std::uint64_t time);
  /// The graph itself changes what the step read.
  void never_recheck(Id step) { entries_[step].is_superseded = true; }

  std::size_t mark() const { return order_.size(); }
  void truncate(std::size_t mark);

  std::vector<Footprint::Step> finish();

 private:
  struct Entry {
    Footprint::Step step;
    Id parent;
    std::uint64_t needed_until = 0;
    bool is_placed = false, is_superseded = false;
  };
  struct Placed {
    Id step;
    std::size_t guards_before;
  };
  struct Follower {
    Id first, second;
    Footprint::Step step;
  };

  const Guards& guards_;
  std::vector<Entry> entries_;
  std::vector<Placed> order_;
  std::vector<Follower> followers_;
};

}  // namespace graph::trace
