// Complex numbers. A back end only moves them, splits them into their parts and joins those. Any other op is spelt out
// in real ones before a graph or a tape sees it, so its derivatives follow from theirs. The cotangent of a complex
// value has the cotangents of that value's parts as its own.
#pragma once

#include "operands/operand.h"

namespace graph::ops {

/// These three take real tensors too.
Operand real_part(const Operand& z);
Operand imag_part(const Operand& z);
Operand conjugate(const Operand& z);
Operand from_parts(const Operand& real, const Operand& imag);
/// `z / |z|`, or 0.
Operand direction_of(const Operand& z);

/// A primitive that does not take complex numbers itself, applied to some. Arithmetic also takes a real operand of the
/// parts' dtype. An op `f` that has no formula here uses the record `complex_f`, and throws if there is none.
Operand apply_to_parts(Op op, std::span<const Operand> operands, const ir::Attributes& attributes);

}  // namespace graph::ops
