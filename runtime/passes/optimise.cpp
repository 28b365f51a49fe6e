#include "passes/optimise.h"

#include "ir/verifier.h"

namespace graph::passes {

void optimise(ir::Graph& graph) { ir::verify(graph); }

}  // namespace graph::passes
