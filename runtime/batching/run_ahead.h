// Has a loop look up the work that its trips do independently. A `map` has done that work for the next trips, on
// threads and in vector lanes. The loop keeps its own code for any row that the map has not filled, so its effects and
// errors come as they did.
#pragma once

#include "ir/graph.h"

namespace graph::batching {

struct Hardware {
  int vector_bytes;
  bool has_threads;  ///< Without, each map has one piece, and is inlined.
};

/// Takes an optimised graph, and leaves one. The maps' graphs have not been optimised.
void run_ahead(ir::Graph& graph, const Hardware& hardware);

}  // namespace graph::batching
