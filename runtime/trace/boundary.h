#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "graph/staging/dispatch.hpp"
#include "trace/caller/signature.h"
#include "trace/host_call.h"

namespace graph::trace {

class Trace;

/// What passes between a trace's graph and the call that runs it.
class Boundary {
 public:
  explicit Boundary(Trace& trace) : trace_(trace) {}

  /// The position among `anchors` of an address of the caller's. Nothing for a local's.
  std::optional<std::size_t> anchor(const void* address);
  /// Appends the caller's objects that this path has changed, with their values.
  void add_pending_writes(std::vector<ir::Value*>& values, std::vector<ir::Destination>& destinations);
  void note_placement(const Contents& contents);

  std::vector<staging::Root> globals;
  std::vector<Anchor> anchors;
  std::vector<HostCall> host_calls;
  std::vector<std::size_t> input_leaves;
  std::vector<CellPtr> written_leaves;
  std::optional<TreeStructure> result;
  std::vector<Contents> result_values;
  /// Where all the tensors meet, which is where the graph runs.
  detail::DevicePlacement placement = detail::DevicePlacement::nowhere;

 private:
  Trace& trace_;
};

}  // namespace graph::trace
