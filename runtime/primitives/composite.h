// Elementwise ops that are written in terms of others, and have a derivative of their own.
#pragma once

#include "kernels/elementwise.h"
#include "operands/operand.h"

namespace graph::kernels {

/// Completes the record of an op with this many operands of one dtype.
template <std::size_t kOperands, Domain kDomain, ops::Operand (*kDecomposition)(std::span<const ops::Operand>)>
constexpr OpDef composite(OpDef record) {
  record.kind = Kind::elementwise;
  record.type_rule = infer_elementwise<kOperands, kDomain>;
  record.decomposition = kDecomposition;
  record.evaluate = [](std::span<Array> arrays, const Attributes& /*attributes*/, const Type& /*result*/) {
    std::array<ops::Operand, kOperands> operands;
    for (std::size_t i = 0; i < kOperands; ++i)
      operands[i] = {.array = arrays[i], .placement = detail::DevicePlacement::cpu};
    return ops::compute_decomposition(kDecomposition, operands).array;
  };
  return record;
}

}  // namespace graph::kernels
