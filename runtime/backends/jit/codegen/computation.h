#pragma once

#include "backends/jit/codegen/elements.h"

namespace graph::backends::jit {

/// Emits a kernel, a product or a write. Unless it is tiny, it starts out as a private function whose buffers are
/// known not to overlap, to be optimised alone.
void emit_computation(Elements& elements, const plan::Step& step);

}  // namespace graph::backends::jit
