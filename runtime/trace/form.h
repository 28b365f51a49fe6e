// How a tensor or number leaves a graph: as a result, an argument of `host_call`, or a write to the caller's object.
#pragma once

#include <span>
#include <vector>

#include "trace/cell.h"

namespace graph::trace {

class Trace;

/// What a run needs beside the graph's values to rebuild one tensor or number. That takes one value, or for a split
/// tensor its tag and a value for each case.
class Form {
 public:
  struct Taken {
    Array array;
    detail::Traits traits;
    std::size_t position;  ///< Among this form's values.
  };

  /// Appends the values that `take` will need. The state has a value.
  Form(Trace& trace, const State& state, std::vector<Contents>& values);

  bool is_split() const { return cases_.size() > 1; }
  /// Of one that is not split.
  detail::Traits traits() const { return cases_.front(); }
  std::size_t value_count() const { return is_split() ? cases_.size() + 1 : 1; }
  /// Takes its values from the front.
  Taken take(std::span<Array>& values) const;

 private:
  std::vector<detail::Traits> cases_;
};

/// Appends the write of a state, which has a value, to a leaf of the call. It computes in the trace's current region.
void add_write(Trace& trace, std::size_t leaf, const State& state, const State& write_flag,
               std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations);

/// A saved graph has one type for each result. This refuses a split that can never take it, and fails the runs whose
/// value it does not hold exactly.
void require_one_type(Trace& trace, const State& state);

}  // namespace graph::trace
