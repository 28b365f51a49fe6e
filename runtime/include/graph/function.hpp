#pragma once

#include "graph/tensor.hpp"

namespace graph {

/// While true, graph functions run their original bodies, as they do under `GRAPH_EAGER=1`.
void run_eagerly(bool eagerly);

/// In a graph function, asks for one trace that serves every size of this axis of `x`, an argument, member or global.
/// It is then an error for the host to need that size. Eagerly it does nothing.
void open_size(const Tensor& x, HostInt axis = 0);

}  // namespace graph
