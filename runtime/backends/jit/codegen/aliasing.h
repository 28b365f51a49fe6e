#pragma once

#include "backends/jit/codegen/elements.h"

namespace graph::backends::jit {

/// Tells LLVM which of the loads and stores in a graph's own function cannot meet, since their buffers never share
/// memory. It can then keep an element in a register across a store to another tensor, and vectorise scalar loops.
void mark_disjoint_buffers(llvm::Function& function, const plan::Plan& plan, const Addresses& addresses);

}  // namespace graph::backends::jit
