// Branches on number arguments, and arrays, start out staged although the host could decide them. Each such *site*
// gives its values a loop's kind of origin. So whatever needs one on the host restarts the trace, as it would to unroll
// a loop, and the site then falls back to the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <unordered_set>

#include "trace/cell.h"

namespace graph::trace {

class Trace;

/// What earlier attempts at one trace have learnt of that, beside the sites that fell back.
struct LearntFallbacks {
  std::size_t earlier_traces = 0;  ///< Of the function.
  bool stages_branches = true, stages_arrays = true;
  /// Whether the graph may read and write the caller's arrays where they lie.
  bool accesses_memory = true;
  /// What the latest attempt has staged.
  bool has_staged_branch = false;
  std::size_t staged_elements = 0;
  /// The sites of the kinds of local array that are buffers.
  std::unordered_set<std::uint64_t> buffers;
  /// The loops of the recursive twins that would otherwise need a staged condition on the host.
  std::unordered_set<std::uint64_t> recursions;
  /// Numbers of the caller's that an access to memory may reach too, with that access's site.
  std::unordered_map<const void*, std::uint64_t> in_memory;

  /// For an error, which staging may have caused. Returns whether another attempt could differ, and soon enough.
  bool stage_less();
};

class Fallbacks {
 public:
  explicit Fallbacks(Trace& trace);

  static std::uint64_t site_of(std::uint64_t hash) { return hash % (kMayGuard - 1) + 1; }
  /// With `may_guard`, a condition on such a value may be what keeps a pointer from being followed.
  static Origin origin_of(std::uint64_t site, bool may_guard) {
    return loop_origin(site | (may_guard ? kMayGuard : 0));
  }

  /// Whether the function has been traced so often that what the host decides is likely to keep changing.
  bool keeps_changing() const { return learnt_.earlier_traces >= 2; }
  bool stages_array(std::uint64_t site) const;
  bool accesses_memory(std::uint64_t site) const;
  /// Restarts the trace, unless the site has fallen back already.
  void give_up(std::uint64_t site);

  /// The condition of an `if` that depends on arguments alone: staged, or else known.
  Scalar decide_branch(const Scalar& condition, std::uint64_t identity);
  /// What follows must not be done for a call that would not get here. Restarts the trace if a site decides that.
  void require_reached();
  /// Whether that would restart the trace.
  bool may_be_guarded() const;
  /// Staged conditions would never end a recursion.
  void note_recursion();

 private:
  bool has_fallen_back(std::uint64_t site) const;

  Trace& trace_;
  LearntFallbacks& learnt_;
};

}  // namespace graph::trace
