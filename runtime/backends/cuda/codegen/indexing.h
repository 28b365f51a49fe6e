// Steps that put elements in other places.
#pragma once

#include "backends/cuda/codegen/work.h"

namespace graph::backends::gpu {

// The result already holds the first operand.
void add_update(Work& work, const ir::Node& node);
void add_scatter(Work& work, const ir::Node& node);

void add_concat(Work& work, const ir::Node& node);
void add_resize(Work& work, const ir::Node& node);
void add_argsort(Work& work, const ir::Node& node);

}  // namespace graph::backends::gpu
