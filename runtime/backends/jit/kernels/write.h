#pragma once

#include "backends/jit/codegen/elements.h"

namespace graph::backends::jit {

/// Emits a `write` step. The result of one that changes a tensor already holds that tensor's elements.
void emit_write(Elements& elements, const plan::Step& step);

}  // namespace graph::backends::jit
