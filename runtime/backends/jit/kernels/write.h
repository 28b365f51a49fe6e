#pragma once

#include "backends/jit/codegen/elements.h"

namespace graph::backends::jit {

/// Emits a `write` step. The result of one that changes a tensor already holds that tensor's elements.
void emit_write(Elements& elements, const plan::Step& step);

/// Whether the step's code copies the frame around its window, and so stands in for the step's copy of the whole.
bool copies_frame(const plan::Step& step);

}  // namespace graph::backends::jit
