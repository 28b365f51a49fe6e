#pragma once

#include <string>

#include "trace/caller/signature.h"
#include "trace/cell.h"

namespace graph::trace {

class Trace;

/// Reads and writes of tensors and numbers while tracing, wherever they live.
class States {
 public:
  explicit States(Trace& trace) : trace_(trace) {}

  /// The state at an address, which may be empty or poisoned.
  State at(const Leaf& leaf);
  /// Turns `Kind::input` into a value, and so makes the cell an input of the graph.
  const State& resolve(Cell& cell, const State& state);
  const State& resolve(Cell& cell, State&& state) = delete;
  /// Throws, or restarts the trace, unless the state has a value.
  const State& usable(const State& state, const std::string& name);
  const State& usable(State&& state, const std::string& name) = delete;
  void set(const Leaf& leaf, State state);
  void write(const CellPtr& cell, State state);
  /// Null for a number that is a constant, or a local's that was never staged. One of the caller's gets it on first
  /// use.
  const CellPtr& cell_at(const Leaf& leaf);
  /// Has the trace depend on the type that the caller's tensor had when the call began.
  void read_as_input(const Tensor& tensor);

 private:
  Trace& trace_;
};

}  // namespace graph::trace
