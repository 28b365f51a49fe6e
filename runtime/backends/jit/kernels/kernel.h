#pragma once

#include "backends/jit/codegen/elements.h"

namespace graph::backends::jit {

/// Emits a `kernel` step. Vectors always run along memory: across the results of a reduction over an outer axis, along
/// a long last axis, and over several rows at once for a short one.
void emit_kernel(Elements& elements, const plan::Step& step, const plan::Expression& expression);

}  // namespace graph::backends::jit
