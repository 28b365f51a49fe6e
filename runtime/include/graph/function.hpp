#pragma once

namespace graph {

/// While true, graph functions run their original bodies, as they do under `GRAPH_EAGER=1`.
void run_eagerly(bool eagerly);

}  // namespace graph
