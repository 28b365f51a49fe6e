#pragma once

#include "backends/jit/codegen/elements.h"

namespace graph::backends::jit {

/// Emits a `matmul` step as a micro-kernel made for its shapes: a tile of the result stays in registers while a panel
/// of the right operand stays in the first-level cache. Transposes, slices and broadcasts are read where they lie.
void emit_matmul(Elements& elements, const plan::Step& step);

}  // namespace graph::backends::jit
