#pragma once

#include <forward_list>
#include <span>
#include <vector>

#include "graph/staging/control.hpp"

namespace graph::trace {

/// The caller's optionals that one call may engage or empty. Each stays engaged while the graph runs, so that the graph
/// can write its value, and the graph writes beside it whether that value counts.
class HeldOptionals {
 public:
  /// `optional.is_engaged` is what the call found. An empty one takes the value of `value`, another of its type.
  /// Returns where the graph writes.
  bool* hold(const staging::Optional& optional, void* value);

  /// The flags of those that the call found empty, which is how a read of structure must go on seeing them.
  std::span<const void* const> found_empty() const { return found_empty_; }
  bool empty() const { return held_.empty(); }

  /// Runs the host's code with each as eager code would have it. Returns false if that engages or empties one.
  bool show_to(staging::Callback<void> host);

  /// Empties those that have no value, and forgets all.
  void release();

 private:
  struct Held {
    staging::Optional optional;
    bool has_value;
  };

  std::forward_list<Held> held_;  ///< Each comes before those that contain it.
  std::vector<const void*> found_empty_;
};

}  // namespace graph::trace
