#pragma once

#include "ir/graph.h"

namespace graph::backends::jit {

/// A `concat` of windows of one tensor, such as `roll` makes, is a shift of that tensor. This spells it in views, which
/// fuse, where elementwise work reads it. So a stencil with periodic or mirrored edges copies nothing.
void fuse_shifts(ir::Graph& graph);

}  // namespace graph::backends::jit
